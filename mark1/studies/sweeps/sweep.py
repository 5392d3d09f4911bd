"""A sweep from start to finish."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mark1.runs.run import Run
from mark1.runs.start import Cards, TestCards
from mark1.studies.sweeps.format_1 import adopt, as_in_format_1, is_format_1
from mark1.studies.sweeps.ledger import Ledger
from mark1.studies.sweeps.plan import Plan
from mark1.studies.sweeps.results import Sweep
from mark1.studies.sweeps.shared_cards import SharedCards, starting_point
from mark1.studies.sweeps.workers import workers


def sweep(
    deck: Cards = None,
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    after: Sequence[str | float] = (),
    seeds: int = 5,
    test: TestCards = None,
    label: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    run: Run | str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Sweep:
    """Train once for each combination in `vary` and each seed, and test `after` each wait.

    With a `run`, its weights are tested on each machine instead. It uses `jobs` cores, by default
    all, or the Dask cluster at `scheduler`. Runs are kept in `out` as they finish, and the same
    call goes on from them.
    """
    base, given = starting_point(preset, settings, run)
    ledger = None if out is None else Ledger(Path(out))
    if old := bool(ledger and is_format_1(ledger.rows)):
        base = as_in_format_1(base)
    with workers(jobs, scheduler) as (hand_over, pool):
        cards = SharedCards(deck, test, label, given, hold=not old)
        base = base if "optics.framing" in (vary or {}) else cards.with_framing(base)
        waits = [after] if isinstance(after, str) else after
        plan = Plan(base, vary or {}, cards, given, after=waits, seeds=seeds)
        ledger = ledger or Ledger(Path("sweeps", plan.name))
        if old:
            ledger.rows = adopt(ledger.rows, plan) or ledger.rows
        else:
            plan.refuse_idle_settings()
        ledger.open(ours=ledger.rows.keys() <= {trial.key for trial in plan.trials})
        on_progress(len(ledger.rows), len(plan.trials))
        if waiting := [trial for trial in plan.trials if trial.key not in ledger.rows]:
            for finished in hand_over(plan.workload)(waiting):
                ledger.add(finished)
                on_progress(len(ledger.rows), len(plan.trials))
        done = Sweep(ledger.folder, [ledger.rows[trial.key] for trial in plan.trials], plan)
        done.write(pool)
    return done
