"""The cards of a study: read or rendered once, and framed once for each kind of optics."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mark1.array import Array
from mark1.cards import Deck
from mark1.config import Config, configure
from mark1.errors import InputError
from mark1.runs.blanks import without_stray_blanks
from mark1.runs.effects import Use
from mark1.runs.framing import settle_framing
from mark1.runs.holding_out import CardKind, hold_out, kind_of_cards, share_in
from mark1.runs.input_spec import InputSpec
from mark1.runs.run import Run, load
from mark1.runs.start import Cards, TestCards, cards_to_test, get_decks
from mark1.runs.takes import with_takes
from mark1.studies.sweeps.trials import Decks

HELD_SHARE = 0.2
FEWEST_TO_HOLD_OUT = 10
"""Cards in each class."""


@dataclass(eq=False, repr=False)
class _Framed(Deck):
    """Pictures that have been through the optics: all that a worker needs, and much smaller."""

    blanks: Array = field(kw_only=True)

    @property
    def pictures(self) -> bool:
        return True

    @property
    def blank(self) -> Array:
        return self.blanks

    def __getitem__(self, which: Any) -> "_Framed":
        cards = np.asarray(self.cards)[which]
        takes = None if self.takes is None else self.takes[which]
        classes, blanks = self.classes[which], self.blanks[which]
        return _Framed(self.labels, classes, cards, takes=takes, blanks=blanks)


class SharedCards:
    """With a `given` run there are only cards to test on.

    With `hold`, a deck that comes with no test cards gives some up, if it can spare them.
    With `by_seed`, each seed chooses anew which those are, and has rendered cards of its own.
    """

    def __init__(
        self,
        data: Cards,
        test: TestCards,
        label: str | None,
        given: Run | None,
        *,
        hold: bool = True,
        by_seed: bool = False,
    ) -> None:
        self._data, self._test, self._label = data, test, label
        self._given, self._hold, self._by_seed = given, hold, by_seed
        self.decks: list[Decks] = []
        self.held_out = False
        self._read: dict[object, tuple[Decks, list[str]]] = {}
        self._framed: dict[object, int] = {}

    def read(self, config: Config) -> tuple[Decks, list[str]]:
        """The decks before the optics, and their fingerprints."""
        source = config.cards if self._data is None else None
        if source not in self._read:
            decks = self._get(config)
            self._read[source] = decks, [deck.fingerprint() for deck in decks[:2] if deck]
        return self._read[source]

    def with_framing(self, config: Config) -> Config:
        """With the framing that `mark1 train` would choose. All the runs of a study share it."""
        deck = self.read(config)[0].train
        return settle_framing(deck, config, 0, rendered=self._data is None)[0] if deck else config

    def place(self, config: Config, seed: int = 0) -> int:
        """Where in `decks` the cards are, as this machine sees them."""
        decks, fingerprints = self.read(config)
        seed = seed if self.rendered_by_seed else 0
        view = *fingerprints, config.optics, config.retina.rows, config.retina.columns, seed
        if view not in self._framed:
            decks = Decks(*get_decks(config, seed, None, None)) if seed else decks
            first = decks.train or decks.test
            assert first
            spec = self._given.input_spec if self._given else InputSpec.of(first, config)
            taught = decks.train and without_stray_blanks(decks.train, config.optics)
            train, test = (deck and _frame(deck, spec, config) for deck in (taught, decks.test))
            self._framed[view] = len(self.decks)
            self.decks.append(Decks(train, test, decks.held_share))
        return self._framed[view]

    @property
    def rendered_by_seed(self) -> bool:
        return self._by_seed and self._data is None and self._test is None and not self._given

    def use(self, config: Config, *, waits: bool) -> Use:
        """What is done with the machines, for telling which settings can act."""
        deck, test, _ = self.read(config)[0]
        first = deck or test
        assert first
        own = self._data is not None or (self._given and not self._given.history.origin.rendered)
        rendered = {"train": bool(deck), "test": self._test is None}
        return Use(
            trains=bool(deck),
            waits=waits,
            renders=tuple(name for name in rendered if rendered[name] and not own),
            pictures=first.pictures,
            classes=len(first.labels),
        )

    def kind(self, config: Config) -> CardKind:
        """What the cards that give the accuracy may be called."""
        deck, test, share = self.read(config)[0]
        if deck and share:
            deck, test = hold_out(deck, share, 0)
        if not test:
            return "training"
        if deck:
            return kind_of_cards(deck, test)
        assert self._given
        history = self._given.history
        if self._data is not None or self._test is not None:
            return history.kind_of(test)
        return history.new_cards if history.origin.rendered else history.tested_on

    def _get(self, config: Config) -> Decks:
        if self._given:
            if self._data is not None and self._test is not None:
                raise InputError("With --run, DATA is the cards to test on. Leave out --test.")
            named = self._data if self._test is None else self._test
            return Decks(None, cards_to_test(self._given, named, self._label, config))
        if self._by_seed and (share := share_in(self._test)):
            return Decks(
                with_takes(get_decks(config, 0, self._data, None, self._label)[0]), None, share
            )
        deck, test = get_decks(config, 0, self._data, self._test, self._label)
        if self._hold and not test and np.bincount(deck.classes).min() >= FEWEST_TO_HOLD_OUT:
            self.held_out = True
            return (
                Decks(with_takes(deck), None, HELD_SHARE)
                if self._by_seed
                else Decks(*hold_out(deck, HELD_SHARE, 0))
            )
        return Decks(deck, test)


def starting_point(
    preset: str | None, settings: Mapping[str, Any] | None, run: Run | str | os.PathLike[str] | None
) -> tuple[Config, Run | None]:
    """The settings that a study starts from, and the run whose weights it studies, if any."""
    if run is None:
        return configure(preset or "default", settings=settings), None
    if preset:
        raise InputError("A saved run keeps its preset. Leave out either --run or --preset.")
    given = run if isinstance(run, Run) else load(run)
    return given.config.changed(settings or {}), given


def _frame(deck: Deck, spec: InputSpec, config: Config) -> Deck:
    cards = spec.labels, spec.classes(deck), np.ascontiguousarray(spec.ink(deck, config))
    return (
        _Framed(*cards, takes=deck.takes, blanks=deck.blank)
        if deck.pictures
        else Deck(*cards, columns=spec.columns)
    )
