"""A sweep from start to finish, and its rows and tidy table."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mark1.config import as_typed
from mark1.output_folders import add_files
from mark1.report.sweep_page import SweepData, summary, sweep_csv, sweep_page
from mark1.runs.run import Run
from mark1.runs.start import Cards, TestCards
from mark1.studies.sweeps.format_1 import adopt, as_in_format_1, is_format_1
from mark1.studies.sweeps.ledger import Ledger
from mark1.studies.sweeps.plan import Plan
from mark1.studies.sweeps.shared_cards import SharedCards, starting_point
from mark1.studies.sweeps.trials import Row
from mark1.studies.sweeps.workers import workers

_FIGURES = ("train_accuracy", "test_accuracy", "epochs", "converged", "corrections")
_MORE = ("machine_seconds", "pots_at_limit", "error")


@dataclass(repr=False)
class Sweep:
    folder: Path
    rows: list[Row]
    """One for each run: its varied settings, its seed, and its figures or else its `error`."""
    plan: Plan
    written: bool = True
    """False if the table or the page could not be written."""

    @property
    def failures(self) -> list[Row]:
        return [row for row in self.rows if "error" in row]

    @cached_property
    def accuracy_on(self) -> str:
        """Which cards the accuracy is that of: "unseen", "training", or "test" for a mixture."""
        return self.plan.cards.kind(self.plan.configs[0])

    def tidy(self) -> list[dict[str, Any]]:
        """One row for each run and wait, in which `accuracy` is the accuracy after that wait."""
        table = []
        tested = self.plan.cards.decks[0].test is not None
        for row in self.rows:
            now = row.get("test_accuracy" if tested else "train_accuracy")
            for wait, seconds in (self.plan.after or {"0": 0.0}).items():
                table.append(
                    {key: as_typed(row[key]) for key in self.plan.varied}
                    | {"seed": row["seed"], "after": wait, "after_seconds": seconds}
                    | {"accuracy": row.get("accuracy_after", {}).get(wait, now)}
                    | {name: row.get(name) for name in (*_FIGURES, *_MORE)}
                    | {"accuracy_on": self.accuracy_on}
                )
        return table

    def summary(self) -> tuple[list[str], list[list[str]]]:
        """A header, and for each combination the mean and standard deviation over the seeds."""
        return summary(self._data)

    def write(self) -> None:
        def files() -> Iterator[tuple[str, bytes]]:
            yield "sweep.csv", sweep_csv(self._data)
            yield from sweep_page(self._data).items()

        self.written = add_files(self.folder, files)

    @cached_property
    def _data(self) -> SweepData:
        plan = self.plan
        decks = plan.cards.decks[0]
        return SweepData(
            table=self.tidy(),
            varied=plan.varied,
            waits=bool(plan.after),
            preset=plan.base.preset,
            changes={key: as_typed(value) for key, value in plan.changes.items()},
            runs=len(self.rows),
            seeds=plan.seeds,
            errors=[row["error"] for row in self.failures],
            training_cards=len(decks.train or ()),
            test_cards=len(decks.test or ()),
            held_out=plan.cards.held_out,
            accuracy_on=self.accuracy_on,
        )

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.rows):,} runs in {self.folder}>"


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
    old = bool(ledger and is_format_1(ledger.rows))
    if old:
        base = as_in_format_1(base)
    with workers(jobs, scheduler) as hand_over:
        cards = SharedCards(deck, test, label, given, hold=not old)
        if "optics.framing" not in (vary or {}):
            base = cards.with_framing(base)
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
    done.write()
    return done
