"""Ten classes: rendered digits, or the user's own."""

import os

import numpy as np

from mark1.cards import Deck
from mark1.cards.reading import as_deck
from mark1.config import Config, configure
from mark1.errors import InputError
from mark1.hardware.chance import stream
from mark1.report.lessons.digits import Shown, findings
from mark1.report.lessons.findings import Figures, Findings
from mark1.runs.blanks import without_stray_blanks
from mark1.runs.effects import Use
from mark1.runs.framing import settle_framing
from mark1.runs.holding_out import hold_out, places_in_class
from mark1.runs.run import Run
from mark1.studies.lessons.common.machines import (
    CARDS,
    ON_PICTURES,
    SHAPES_ONLY,
    as_seen,
    decks,
    trained,
)
from mark1.studies.lessons.what_if import Setup, WhatIf
from mark1.text import counted

Cards = Deck | str | os.PathLike[str]

HELD_OUT, MOST_CLASSES = 5, 36
"""One card in `HELD_OUT` is kept for the test."""
_SCRAWLED = {
    "classes": "digits",
    "by_hand": 1,
    "wobble": 3,
    "tilt_deg": 25,
    "speckle": 0.15,
    "count": 200,
    "test_count": 100,
}
_TRAINING = {"rule": "margin", "margin": 600, "step": 2, "final_step": 0.25, "epochs": 30}
_PRACTICE = (1, 3, 10, 30, 100, 300, 1000)
"""Cards per class for the smaller machines."""
_MOST_MISSES = 16
SETUP = Setup(
    [configure(settings={"cards": CARDS | _SCRAWLED, "training": _TRAINING})],
    ON_PICTURES,
    {
        **dict.fromkeys(("cards.classes", *SHAPES_ONLY), "it is about digits"),
        "training.taper_cards": "the step tapers over the whole of each training",
        "units.code": "it draws the pots of each digit",
    },
)


def measure(
    seed: int,
    what_if: WhatIf,
    data: Cards | None = None,
    test: Cards | None = None,
    label: str | None = None,
) -> tuple[Figures, Findings]:
    """`data` and `test` are decks, folders or tables. Without `test`, a fifth is held out."""
    if data is None:
        if test is not None or label is not None:
            raise InputError("--test and --label go with your own digits. Give DATA as well.")
        (config,) = what_if.apply(SETUP)
        deck, unseen = decks(config, seed)
    else:
        deck, unseen = _own_decks(seed, data, test, label)
        (config,) = what_if.apply(SETUP._replace(use=Use(trains=True, pictures=deck.pictures)))
        config, _ = settle_framing(deck, config, seed, rendered=False)
        deck = without_stray_blanks(deck, config.optics)
    run = _tapered(deck, config, seed)
    score = run.test(unseen)
    usual = configure().training.model_dump(include={"rule", "step", "final_step"})
    classic = trained(deck, config.changed({"training": usual}), seed)
    turns = places_in_class(deck, stream(seed, "practice"))
    fewer = [deck[turns < n] for n in _PRACTICE if 1.5 * n <= turns.max() + 1]
    figures = {
        "data": "rendered" if data is None else deck.source,
        "train_count": len(deck),
        "test_count": score.count,
        "train_accuracy": run.train_accuracy,
        "test_accuracy": score.accuracy,
        "classic_test_accuracy": classic.test(unseen).accuracy,
        "labels": run.labels,
        "confusion": score.confusion,
        "practice": [
            {
                "cards": len(cards),
                "train_accuracy": machine.train_accuracy,
                "test_accuracy": machine.test(unseen).accuracy,
            }
            for cards, machine in [
                *((few, _tapered(few, config, seed)) for few in fewer),
                (deck, run),
            ]
        ],
    }
    piles = [np.flatnonzero(deck.classes == number) for number in np.unique(deck.classes)[:10]]
    wrong = score.some_wrong(_MOST_MISSES)
    shown = Shown(
        cards=np.array([as_seen(run, deck, np.resize(pile, 4)) for pile in piles]),
        misses=as_seen(run, unseen, wrong) if len(wrong) else None,
        mixed_up=list(zip(score.classes[wrong], score.answers[wrong], strict=True)),
        unanswered=score.unanswered,
    )
    return figures, findings(figures, run.report_data(), shown, rendered=data is None)


def split_deck(deck: Deck, seed: int) -> tuple[Deck, Deck]:
    """Cards to train on, and a random fifth of each class to test on."""
    sizes = np.bincount(deck.classes)
    if sizes.min() < HELD_OUT:
        raise InputError(
            f"{deck.source or 'The deck'} has only {counted(int(sizes.min()), 'card')} of "
            f"{deck.labels[sizes.argmin()]!r}, and one in {HELD_OUT} is kept for the test. Add "
            "more, or give the test cards with --test."
        )
    return hold_out(deck, 1 / HELD_OUT, seed)


def _tapered(deck: Deck, config: Config, seed: int) -> Run:
    """A machine whose step shrinks for as long as it learns."""
    cards = config.training.epochs * len(deck)
    return trained(deck, config.changed({"training.taper_cards": cards}), seed)


def _own_decks(seed: int, data: Cards, test: Cards | None, label: str | None) -> tuple[Deck, Deck]:
    deck = as_deck(data, label, None)
    if len(deck.labels) > MOST_CLASSES:
        raise InputError(
            f"{deck.source or 'The deck'} has {len(deck.labels):,} classes, and the lesson shows "
            f"up to {MOST_CLASSES}. If it is a table, name the column of digits with --label."
        )
    if test is None:
        return split_deck(deck, seed)
    return deck, as_deck(test, label, deck, test=True)
