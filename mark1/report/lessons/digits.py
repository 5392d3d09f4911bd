"""The page of the lesson `digits`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.report.figures import Plot, plot
from mark1.report.lessons.charts import (
    FIRST_SIZE,
    draw_cards,
    key,
    log_axis,
    percent_axis,
)
from mark1.report.lessons.findings import Check, Figures, Findings, Section, Table, only_if
from mark1.report.run_data import ReportData
from mark1.report.run_plots import on_a_grid, pot_banks
from mark1.report.tables import confusion_table
from mark1.report.wording import optics


class Shown(NamedTuple):
    """Cards as the retina sees them."""

    cards: Array
    """A few training cards of each class."""
    misses: Array | None
    mixed_up: list[tuple[int, int]]
    """The class and the answer of each miss."""
    unanswered: Any


def findings(figures: Figures, run: ReportData, shown: Shown, rendered: bool) -> Findings:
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
