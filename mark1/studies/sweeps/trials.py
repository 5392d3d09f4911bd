"""One run of a study, and all that a worker needs to do it."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mark1.cards import Deck
from mark1.config import Config
from mark1.errors import Mark1Error
from mark1.runs.holding_out import hold_out
from mark1.runs.run import Run, rebuilt
from mark1.runs.scoring import guess_accuracy

Row = dict[str, Any]
Finished = list[tuple[str, Row]]
"""Rows, each with the key of its trial."""


class Decks(NamedTuple):
    train: Deck | None
    test: Deck | None
    held_share: float | None = None
    """Each seed holds out this share of `train` for itself, in place of `test`."""
    clipped: bool = False
    """Whether `retina.signals=scaled` stands for `clipped` with these cards."""

    def of_seed(self, seed: int) -> tuple[Deck | None, Deck | None]:
        """The cards that this seed is trained on, and those that it is tested on."""
        if self.train and self.held_share:
            return hold_out(self.train, self.held_share, seed, grouped=self.train.takes is not None)
        return self.train, self.test

    def guess_accuracy(self) -> float:
        """On the cards that give the first seed's accuracy."""
        train, test = self.of_seed(0)
        scored = test or train
        assert scored
        return guess_accuracy(np.bincount(scored.classes))


class Trial(NamedTuple):
    key: str
    """Names everything that the result depends on."""
    varied: Mapping[str, Any]
    config: Config
    seed: int
    decks: int = 0
    """An index into the workload's decks."""
    later: Mapping[str, Any] | None = None
    """Settings that change once the machine is trained."""
    after: Mapping[str, float] | None = None
    """Waits to test it after, in seconds, by name."""


DoTrials = Callable[[Sequence[Trial]], Iterator[Finished]]


@dataclass(eq=False)
class Workload:
    """What the trials share. It is sent to each worker once."""

    decks: Sequence[Decks]
    given: Run | None = None
    """Weights to study as they are, with no training."""
    with_records: bool = False
    """Whether a row also has the machine time and test accuracy of each best epoch so far."""
    _last: dict[tuple[Config, int, int], tuple[Run, Deck]] = field(default_factory=dict)
    """The last machine trained, which the next trials may only change in other ways."""

    def do(self, trials: Sequence[Trial]) -> Finished:
        return [(trial.key, self._row(trial)) for trial in trials]

    def _row(self, trial: Trial) -> Row:
        """A failure is a row too, so that it costs no other run."""
        row = {**trial.varied, "seed": trial.seed}
        try:
            run, deck = self._train(trial)
            row |= run.figures() | {"guess_accuracy": guess_accuracy(np.bincount(deck.classes))}
            if self.with_records and not (self.given or trial.later):
                row["records"] = _records(run)
            if self.given or trial.later:
                tick = {"drift.tick_s": trial.config.drift.tick_s}  # or a change could reset it
                run = rebuilt(run.changed({**tick, **(trial.later or {})}), trial.seed)
                row |= {"train_accuracy": None, "test_accuracy": run.test(deck).accuracy}
                row["pots_at_limit"] = run.figures()["pots_at_limit"]
            if trial.after:
                waits = trial.after.items()
                row["accuracy_after"] = {w: run.test(deck, after=s).accuracy for w, s in waits}
        except Exception as error:
            row["error"] = str(error) if isinstance(error, Mark1Error) else repr(error)
        return row

    def _train(self, trial: Trial) -> tuple[Run, Deck]:
        """The trained machine, and the cards to judge it on."""
        key = trial.config, trial.seed, trial.decks
        if key in self._last:
            return self._last[key]
        deck, test = self.decks[trial.decks].of_seed(trial.seed)
        if self.given and test:
            return self.given, test
        assert deck
        config = trial.config
        if self.decks[trial.decks].clipped and config.retina.signals == "scaled":
            config = config.changed({"retina.signals": "clipped"})
        run = Run.start(deck, config, trial.seed)
        run.train(deck, test if self.with_records else None, stop=threading.Event())
        if test and not self.with_records:
            run.test_accuracy = run.test(test).accuracy
        self._last = {key: (run, test or deck)}
        return run, test or deck


def _records(run: Run) -> list[tuple[float, float]]:
    records: list[tuple[float, float]] = []
    for epoch in run.curve:
        if epoch.test_accuracy and (not records or epoch.test_accuracy > records[-1][1]):
            records.append((epoch.time_us / 1e6, epoch.test_accuracy))
    return records


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
