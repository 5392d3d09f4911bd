"""Cards with no ink. A class of them is a class; one among drawings is left out."""

import logging

import numpy as np

from mark1.array import Array
from mark1.cards import Deck, OpticsSettings
from mark1.errors import InputError

_NAMED = 10


def answers_blanks(deck: Deck, optics: OpticsSettings) -> bool:
    """Whether a machine that is trained on this deck has an answer for a card with no ink."""
    return optics.framing == "camera" or bool(_empty_classes(deck).any())


def stray_blanks(deck: Deck, optics: OpticsSettings) -> Array:
    """Which cards are blank in a class of drawings."""
    blank = deck.blank
    if optics.framing == "camera" or not blank.any():
        return np.zeros(len(deck), np.bool_)
    empty = _empty_classes(deck)
    if empty.sum() > 1:
        first, second, *_ = np.array(deck.labels)[empty].tolist()
        raise InputError(
            f"No drawing was found on most cards of {first!r} and of {second!r}, so they cannot "
            "be told apart. If they are not drawings, use --set optics.framing=camera."
        )
    return blank & ~empty[deck.classes]


def without_stray_blanks(deck: Deck, optics: OpticsSettings) -> Deck:
    """The cards that can teach something. The others are named."""
    stray = stray_blanks(deck, optics)
    if not stray.any():
        return deck
    strays = np.flatnonzero(stray)
    more = f" and {len(strays) - _NAMED:,} more" if len(strays) > _NAMED else ""
    names = ", ".join(map(deck.name, strays[:_NAMED].tolist()))
    logging.getLogger("mark1").warning("Left out, because blank: %s%s.", names, more)
    return deck[~stray]


def _empty_classes(deck: Deck) -> Array:
    cards = np.bincount(deck.classes, minlength=len(deck.labels))
    blanks = np.bincount(deck.classes[deck.blank], minlength=len(deck.labels))
    return blanks > cards / 2
