"""Ten classes: rendered digits, or the user's own."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.cards import Deck
from mark1.cards.reading import as_deck
from mark1.config import Config, configure
from mark1.errors import InputError
from mark1.hardware.chance import stream
from mark1.report.figures import Plot, plot
from mark1.report.run_plots import on_a_grid, pot_banks
from mark1.report.tables import confusion_table
from mark1.report.wording import optics
from mark1.runs.blanks import without_stray_blanks
from mark1.runs.effects import Use
from mark1.runs.framing import settle_framing
from mark1.runs.holding_out import hold_out, places_in_class
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import (
    FIRST_SIZE,
    draw_cards,
    key,
    log_axis,
    percent_axis,
)
from mark1.studies.lessons.common.machines import (
    CARDS,
    ON_PICTURES,
    SHAPES_ONLY,
    as_seen,
    decks,
    trained,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, Table, only_if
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
    return figures, findings(figures, run, shown, rendered=data is None)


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


class Shown(NamedTuple):
    """Cards as the retina sees them."""

    cards: Array
    """A few training cards of each class."""
    misses: Array | None
    mixed_up: list[tuple[int, int]]
    """The class and the answer of each miss."""
    unanswered: Any


def findings(figures: Figures, run: Run, shown: Shown, rendered: bool) -> Findings:
    machine, training = run.state.machine, run.config.training
    pictured, pots = machine.shape[0] > 1, machine.size[1]
    gridded = on_a_grid(run)
    accuracy, practice = figures["test_accuracy"], figures["practice"]
    least, guessing = (
        practice[0],
        np.sum(figures["confusion"], axis=1).max() / figures["test_count"],
    )
    source = "printed digits" if rendered else Path(figures["data"] or "your own examples").name
    practice_plot = _practice_plot(practice)
    by_heart = Check(
        f"{least['cards']:,} cards are fewer than a unit's {pots:,} pots, so they can be learned "
        "by heart.",
        f"It got {least['train_accuracy']:.1%} of them right.",
        least["train_accuracy"] == 1,
        "Cover's count",
    )
    return Findings(
        opening="No two people write a digit in quite the same way, so a machine that sorts the "
        "post cannot learn its answers by heart. It has to find what all the sevens have in "
        f"common. We teach this one from {source}, {figures['train_count']:,} in all. Then we test "
        f"it on {figures['test_count']:,} others. How many do you expect it to get right?",
        first_plot=_cards_plot(shown.cards) if pictured else practice_plot,
        sections=[
            Section(
                "One set of pots for each digit",
                "Each digit has its own unit, and the unit with the largest sum gives the answer. "
                + only_if(
                    training.rule == "margin",
                    "It keeps correcting until the right unit wins by a clear margin. ",
                )
                + "All that it knows can be drawn."
                + only_if(
                    gridded,
                    " Ink on a red cell counts for that digit, and ink on a blue cell counts "
                    "against it.",
                ),
                pot_banks(run),
            ),
            Section(
                "Practice",
                "A machine can know a few cards by heart, and that says little about new ones. "
                "Only cards that it has never seen make a fair test.",
                practice_plot if pictured else None,
            ),
            Section(
                "Its mistakes",
                "Each row is what the card really was, and each column is what the machine said.",
                Table(
                    *confusion_table(run.labels, figures["confusion"], shown.unanswered),
                    confusion=True,
                ),
                _misses_plot(shown.misses, shown.mixed_up, run.labels)
                if pictured and shown.misses is not None
                else None,
            ),
        ],
        checks=[by_heart] if least["cards"] < pots else [],
        observations=[
            f"It got {1 - accuracy:.1%} wrong. Always giving the commonest answer would get "
            f"{1 - guessing:.1%} wrong.",
            f"On unseen cards it got {least['test_accuracy']:.1%} right after learning from "
            f"{least['cards']:,} cards, and {accuracy:.1%} after {figures['train_count']:,}.",
        ],
        answer=f"It read {accuracy:.1%} of {figures['test_count']:,} unseen cards correctly, after "
        f"training on {figures['train_count']:,} by the {training.rule} rule. With the classic "
        f"rule and its usual step, it read {figures['classic_test_accuracy']:.1%}.",
        questions=[
            only_if(
                gridded and "0" in run.labels,
                "Look at the pots of 0. What colour is the middle, and why?",
            ),
            only_if(
                accuracy < 1,
                "Which two digits are most easily mixed up? Which cells would tell them apart?",
            ),
            "A postcode has five digits. At this accuracy, how often is all of it read correctly?",
            "Write a digit that you think would fool the machine, though a person could read it.",
        ],
        caveats=[
            "The printed digits are one typeface, and not handwriting."
            if rendered
            else "The test is fair only if no test card is also among the training cards. Digits "
            "by other writers would be harder.",
            "The machine's flaws are assumed. The margin rule is later than the Mark I, and the "
            "lesson's margin and step were chosen on MNIST digits.",
            optics(run) or "A table's numbers skip the camera, and get one photocell each.",
        ],
    )


def _cards_plot(cards: Array) -> Plot:
    def draw(figure: Figure) -> None:
        rows = np.concatenate(cards.swapaxes(0, 1))
        draw_cards(figure, rows, [""] * len(rows), len(cards))

    return plot("cards", "Some of the examples, as the machine sees them.", draw, FIRST_SIZE)


def _practice_plot(practice: list[Figures]) -> Plot:
    def draw(figure: Figure) -> None:
        panel, counts = figure.subplots(), [row["cards"] for row in practice]
        for name, label, style in (
            ("train_accuracy", "on those examples", "s--"),
            ("test_accuracy", "on new ones", "o-"),
        ):
            panel.plot(counts, [row[name] for row in practice], style, label=label, clip_on=False)
        log_axis(panel, "examples to learn from", counts)
        percent_axis(panel, "right")
        key(figure, panel)

    return plot("practice", "Each pair of dots is a new machine.", draw)


def _misses_plot(misses: Array, mixed_up: list[tuple[int, int]], labels: Sequence[str]) -> Plot:
    names = [name if name.isprintable() and len(name) <= 5 else "…" for name in (*labels, "?")]

    def draw(figure: Figure) -> None:
        draw_cards(figure, misses, [f"{names[true]} → {names[said]}" for true, said in mixed_up], 8)

    caption = f"{len(misses)} of the wrong answers: what it was → what the machine said."
    return plot("mistakes", caption, draw, (8, 1.25 * -(-len(misses) // 8)))
