"""The cards that the console's machines learn from, are tested on, and are dealt."""

import threading
from contextlib import suppress
from functools import lru_cache
from typing import cast
from weakref import WeakValueDictionary

import numpy as np

from mark1.cards import CardSettings, Deck, Ink, OpticsSettings, render_deck
from mark1.console.examples import Picture
from mark1.errors import InputError
from mark1.hardware.inference import read
from mark1.runs.blanks import stray_blanks
from mark1.runs.run import Run

_in_use: WeakValueDictionary[tuple[CardSettings, int, bool], Deck] = WeakValueDictionary()
_rendering = threading.Lock()


@lru_cache(maxsize=8)
def rendered_deck(cards: CardSettings, seed: int, unseen: bool = False) -> Deck:
    """All the machines of a class share one copy, even if they ask for it at once."""
    key = cards, seed, unseen
    if deck := _in_use.get(key):
        return deck
    with _rendering:
        return _in_use.get(key) or _in_use.setdefault(key, render_deck(*key))


def new_card(run: Run, number: int) -> tuple[Picture, int]:
    """A rendered card that is in neither deck, and its class."""
    cards = run.config.cards.model_copy(update={"count": 1})
    deck = render_deck(cards, (run.seed + 1 + number) % 2**63)
    place = int(np.random.default_rng(number).integers(len(deck)))
    return Picture.of(cast(Ink, deck.cards[place])), int(deck.classes[place])


def with_cards(deck: Deck, cards: list[tuple[Ink, int]]) -> Deck:
    """The deck and these cards. Each has a class by the deck's own numbering."""
    if not cards:
        return deck
    inks, classes = zip(*cards, strict=True)
    return Deck(deck.labels, np.append(deck.classes, classes), (*deck.cards, *inks))


def teachable(deck: Deck, optics: OpticsSettings) -> Deck:
    """Without the blanks among drawings."""
    # If several classes look empty, they are no drawings, and Run will choose the camera for them.
    with suppress(InputError):
        if (stray := stray_blanks(deck, optics)).any():
            return deck[~stray]
    return deck


def next_mistake(run: Run, deck: Deck, after: int | None) -> int | None:
    """The place of a card that is answered wrongly. The cards take turns."""
    spec = run.input_spec
    wrong = read(run.machine, spec.ink(deck, run.config)).answers != spec.classes(deck)
    turns = np.random.default_rng(run.seed).permutation(len(deck))
    turns = np.roll(turns, -1 - int(np.argmax(turns == after)))
    return next((int(place) for place in turns if wrong[place]), None)
