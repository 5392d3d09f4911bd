"""A tolerance study from start to finish."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mark1.config import Config
from mark1.errors import InputError, Mark1Error
from mark1.output_folders import add_files
from mark1.report.tolerance_data import ToleranceData, ranked
from mark1.runs.effects import Use, idle_settings, refuse_idle
from mark1.runs.run import Run
from mark1.runs.start import Cards, TestCards
from mark1.studies.sweeps.ledger import Ledger
from mark1.studies.sweeps.plan import changes_from_start
from mark1.studies.sweeps.shared_cards import SharedCards, starting_point
from mark1.studies.sweeps.trials import Workload, digest
from mark1.studies.sweeps.workers import DoTrials, workers
from mark1.studies.tolerance.crossing import first_rungs
from mark1.studies.tolerance.curve import Curve
from mark1.studies.tolerance.flaws import FLAWS, UNATTENDED, Flaw

MOST_SEEDS = 1000


@dataclass(frozen=True, repr=False)
class Tolerance:
    folder: Path
    data: ToleranceData
    written: bool
    """False if the table or the page could not be written."""

    @property
    def limits(self) -> list[dict[str, Any]]:
        """For each flaw, tightest first: `setting`, `when`, `value`, `low`, `high` and more."""
        return [asdict(limit) for limit in self.data.limits]

    def __repr__(self) -> str:
        return f"<Tolerance: {len(self.data.limits)} limits in {self.folder}>"


def tolerance(
    deck: Cards = None,
    *,
    drop: float = 0.02,
    seeds: int = 20,
    only: str | Sequence[str] = (),
    test: TestCards = None,
    label: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    run: Run | str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Tolerance:
    """For each flaw, the value at which the accuracy on unseen cards has fallen by `drop`.

    The other arguments are those of `sweep`, and it goes on where it stopped as a sweep does.
    """
    if not 0 < drop < 1:
        raise InputError(f"The drop cannot be {drop:g}. Give a share, such as 0.02 for two points.")
    if not 2 <= seeds <= MOST_SEEDS:
        raise InputError(f"An interval needs from 2 to {MOST_SEEDS:,} seeds, not {seeds:,}.")
    flaws = _chosen([only] if isinstance(only, str) else only)
    base, given = starting_point(preset, settings, run)
    changes = changes_from_start(base, given)
    with workers(jobs, scheduler) as hand_over:
        cards = SharedCards(deck, test, label, given, by_seed=True)
        base = cards.with_framing(base)
        decks, fingerprints = cards.read(base)
        if not given and cards.kind(base) == "training":
            raise InputError(
                "A tolerance is measured on unseen cards, and the only ones are those "
                "trained on. Add cards until each class has ten, or name others with --test."
            )
        use = cards.use(base, waits=True)
        refuse_idle(changes, [base], use)
        given = given and given.changed(changes)
        weights = given and given.machine.shafts.tolist()
        study = digest([base.flat(), fingerprints, decks.held_share, weights])
        curves, reasons = _curves(flaws, base, use, study, seeds)
        if not curves:
            raise InputError(reasons[0])
        ledger = Ledger(Path("sweeps", f"tolerance-{study[:8]}") if out is None else Path(out))
        ledger.open(ours=all(key.startswith(study) for key in ledger.rows))
        places = [cards.place(base, seed) for seed in range(seeds)]
        do = hand_over(Workload(cards.decks, given, with_records=True))
        _climb(curves, drop, ledger, do, places, on_progress)
    data = ToleranceData(
        limits=ranked([curve.limit(ledger.rows, drop) for curve in curves]),
        drop=drop,
        seeds=seeds,
        accuracy=curves[0].sound_accuracy(ledger.rows),
        accuracy_on=cards.kind(base),
        preset=base.preset,
        changes=changes,
        given=bool(given),
        split_by_seed=bool(decks.held_share or cards.rendered_by_seed),
    )
    from mark1.report.tolerance_page import tolerance_files

    return Tolerance(ledger.folder, data, add_files(ledger.folder, lambda: tolerance_files(data)))


def _chosen(keys: Sequence[str]) -> list[Flaw]:
    """A key may also be the start of several, such as `pots`."""
    for key in keys:
        if not any(flaw.key.startswith(key) for flaw in FLAWS):
            known = ", ".join(flaw.key for flaw in FLAWS)
            raise InputError(f"{key!r} is not a flaw that can be tried. Choose from {known}.")
    return [flaw for flaw in FLAWS if not keys or flaw.key.startswith(tuple(keys))]


def _curves(
    flaws: Sequence[Flaw], base: Config, use: Use, study: str, seeds: int
) -> tuple[list[Curve], list[str]]:
    """Each flaw during and after training, as far as it can act then, and why the rest cannot."""
    curves, reasons = [], []
    for flaw in flaws:
        for when in ("during", "after") if use.trains and flaw.key != UNATTENDED else ("after",):
            curve = Curve(flaw, when, base, study, seeds)
            against = list(idle_settings([flaw.key], [base], use._replace(trains=when == "during")))
            if flaw.key == "pots.levels" and base.pots.limit == "off":
                against.append("Taps are spaced from stop to stop. Set pots.limit too.")
            if not curve.ladder:
                against.append(f"{flaw.key} is as bad as it can be already.")
            curves += [] if against else [curve]
            reasons += against
    return curves, reasons


def _climb(
    curves: Sequence[Curve],
    drop: float,
    ledger: Ledger,
    do: DoTrials,
    places: Sequence[int],
    on_progress: Callable[[int, int], None],
) -> None:
    """Try a few rungs of each ladder, and then halve the gaps where the limits lie.

    `places` says for each seed which of the decks are its own.
    """
    wanted = [first_rungs(curve.ladder) for curve in curves]
    while any(wanted):
        for curve, rungs in zip(curves, wanted, strict=True):
            curve.rungs |= rungs
        trials = {trial.key: trial for curve in curves for trial in curve.trials()}
        waiting = [
            t._replace(decks=places[t.seed]) for k, t in trials.items() if k not in ledger.rows
        ]
        # Those that change a sound machine follow each other, so that it is trained only once.
        waiting.sort(key=lambda trial: (trial.seed, trial.later is None))
        done = len(trials) - len(waiting)
        on_progress(done, len(trials))
        for finished in do(waiting) if waiting else ():
            ledger.add(finished)
            on_progress(done := done + len(finished), len(trials))
            for error in (row["error"] for _, row in finished if "error" in row):
                raise Mark1Error(f"A run failed, and the others are kept. It said: {error}")
        wanted = [curve.crossings(ledger.rows, drop).next_rungs() for curve in curves]
