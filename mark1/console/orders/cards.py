"""Cards that are held up to the machine, and telling it what they are."""

import base64
from collections.abc import Callable
from typing import cast

import numpy as np

from mark1.cards import Ink, render_deck
from mark1.console.classroom import Classroom
from mark1.console.examples import Picture
from mark1.console.orders import Outcome, order
from mark1.errors import InputError


@order(settles=False)
def show(room: Classroom, picture: str, name: str, webcam: bool = False) -> Outcome:
    shown = decoded(picture, name, room.rights.read_picture)
    room.playback.hold_frame(shown) if webcam else room.playback.hold(shown.ink, picture=shown)
    return Outcome(value=shown.key)


@order(settles=False)
def clear(room: Classroom) -> None:
    room.playback.clear()


@order()
def deal(room: Classroom) -> None:
    """A rendered card that is in neither deck or, with own classes, each example in turn."""
    run, examples, number = room.session.run, room.session.examples.cards, room.dealt
    if not room.session.setup.own:
        one_each = run.config.cards.model_copy(update={"count": 1})
        deck = render_deck(one_each, (run.seed + 1 + number) % 2**63)
        place = int(np.random.default_rng(number).integers(len(deck)))
        picture, label = Picture.of(cast(Ink, deck.cards[place])), int(deck.classes[place])
    elif examples:
        picture, label = examples[number % len(examples)]
    else:
        raise InputError("There are no cards yet. Draw one, and press Add card.")
    room.dealt += 1
    room.playback.hold(picture.ink, label, picture)


@order("telling it the answer")
def tell(room: Classroom, label: str) -> str:
    """The card joins the deck, unless it came from there, and the machine is corrected once."""
    card, labels = room.playback.card, room.session.run.labels
    if label not in labels:
        raise InputError(f"This machine has no class “{label}”.")
    if card.sums is None and card.ink.blank:
        raise InputError("The card is blank. Draw on it first, then say what it is.")
    # A card of the deck may have no answer yet, or one from before its own correction.
    if card.answer is None or (card.phase == "turn" and not room.playback.held):
        room.playback.hold(card.ink, card.label)
        card = room.playback.card
    if card.picture:
        room.give([(card.picture, labels.index(label))])
    return room.playback.correct(card, labels.index(label))


def decoded(encoded: str, name: str, read: Callable[[bytes, str], Picture]) -> Picture:
    try:
        content = base64.b64decode(encoded)
    except ValueError as error:
        raise InputError(f"{name} was damaged on its way. Try it again.") from error
    return read(content, name)
