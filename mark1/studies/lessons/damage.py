"""Accuracy against dead photocells and dead A-units, and how much retraining wins back."""

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.config import Config
from mark1.report.figures import Plot, plot
from mark1.studies.lessons.common.charts import (
    FIRST_SIZE,
    bands,
    draw_cards,
    draw_guessing,
    key,
    share_axis,
)
from mark1.studies.lessons.common.luck import luck_range
from mark1.studies.lessons.common.machines import ON_PICTURES, as_seen, need_a_units
from mark1.studies.lessons.common.recovery import (
    MACHINES,
    Comparison,
    Recovery,
    on_shapes,
    recovery_figures,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, only_if
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf
from mark1.text import counted

SHARES = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 1)
_SHOWN = (0, 0.25, 0.5, 0.75, 0.9)
SETUP = Setup(
    [on_shapes("default"), on_shapes("1960")],
    ON_PICTURES,
    {"retina.dead": VARIED, "plugboard.dead": VARIED},
)


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    plain, wired = what_if.apply(SETUP)
    need_a_units(wired)
    shapes = Comparison(plain, seed)
    runs = shapes.trained(plain.changed({"plugboard.a_units": 0}))
    cells = shapes.harm(runs, SHARES, lambda run, share: run.changed({"retina.dead": share}))
    a_units = shapes.harm(
        shapes.trained(wired), SHARES, lambda run, share: run.changed({"plugboard.dead": share})
    )
    seen = {
        share: as_seen(runs[0].changed({"retina.dead": share}), shapes.unseen, [0, 1])
        for share in _SHOWN
    }
    figures = {
        "seeds": MACHINES,
        "dead_cells": recovery_figures(cells, "dead"),
        "dead_a_units": recovery_figures(a_units, "dead"),
    }
    return figures, findings(plain, cells, a_units, seen)


def findings(
    config: Config, cells: Recovery, a_units: Recovery, seen: dict[float, Array]
) -> Findings:
    """`seen` is two cards, as a retina sees them with each share of its cells dead."""
    classes, kinds = len(config.cards.classes), {"photocells": cells, "A-units": a_units}
    whole, (half, mended), (broken, healed) = cells.at(0)[0], cells.at(0.5), cells.at(0.9)
    sturdy = half - 1 / classes > 0.75 * (whole - 1 / classes) > 0.1
    return Findings(
        opening="Cut one wire in a calculator and it is useless. This machine looks at a picture "
        f"through {config.retina.rows * config.retina.columns:,} light sensors. We teach it to "
        "name what it sees, and then we kill some of the sensors at random. Before you read on: "
        "how many could you lose and still name these pictures?",
        first_plot=_cards_plot(seen),
        sections=[
            Section(
                "Damage, and more training",
                "Every answer is a sum of many small votes, one from each photocell. "
                + only_if(
                    sturdy,
                    "Losing some at random makes the sum less sure, but seldom changes the "
                    "winner. ",
                )
                + "We do the same to the A-units of the 1960 machine, which stand between its "
                "photocells and its pots.",
                _accuracy_plot(cells, a_units, classes),
                "Nothing is repaired for the blue line. The machine is just trained for "
                f"{counted(config.training.epochs, 'more epoch')}. "
                + only_if(
                    healed > broken + 0.03, "The pots that still get a signal take over the work."
                ),
            ),
        ],
        checks=[_guessing(recovery, parts, config) for parts, recovery in kinds.items()],
        observations=[
            f"With {share:.0%} of the {parts} dead, accuracy went from {recovery.at(0)[0]:.1%} to "
            f"{recovery.at(share)[0]:.1%}. After more training it was {recovery.at(share)[1]:.1%}."
            for parts, recovery in kinds.items()
            for share in (0.1, 0.9)
        ],
        answer=only_if(sturdy, "A great deal, since no one pot holds a memory. ")
        + f"With half its photocells dead it was right on {half:.0%} of unseen cards, against "
        f"{whole:.0%} when whole. After more training it was {mended:.0%}.",
        questions=[
            only_if(
                whole > 0.8,
                "Read from the plot: what share of the cells can die before accuracy falls below "
                "80%?",
            ),
            "Where is the band widest? Why might the machines differ most there?",
            "With every cell dead the machine is still right on some of the cards. How?",
            "Would it be worse to lose a quarter of the cells at random, or the whole top quarter "
            "of the retina? Give a reason.",
        ],
        caveats=[
            "A dead part gives no signal at all, and parts die independently. That is assumed: a "
            "real fault may leave a part stuck on, or take out a whole row.",
            "This is an experiment on the simulator, and repeats no recorded one.",
        ],
    )


def _guessing(recovery: Recovery, parts: str, config: Config) -> Check:
    classes, (gone, retrained) = len(config.cards.classes), recovery.at(1)
    _, most = luck_range(classes * config.cards.test_count, 1 / classes)
    return Check(
        f"With no {parts} left, even more training does no better than guessing: 1 in {classes}.",
        f"{gone:.1%} before more training, and {retrained:.1%} after.",
        max(gone, retrained) <= most,
        "probability: an answer that does not depend on the card is a guess",
    )


def _cards_plot(seen: dict[float, Array]) -> Plot:
    def draw(figure: Figure) -> None:
        titles = [f"{share:.0%} dead" for share in seen] + [""] * len(seen)
        draw_cards(figure, np.concatenate(np.stack(list(seen.values()), axis=1)), titles, len(seen))

    caption = "Two pictures, as the machine sees them when more and more sensors are dead."
    return plot("cards", caption, draw, (FIRST_SIZE[0], 2.8))


def _accuracy_plot(cells: Recovery, a_units: Recovery, classes: int) -> Plot:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2, sharey=True)
        for panel, recovery, parts in ((left, cells, "photocells"), (right, a_units, "A-units")):
            recovery.draw(panel, "straight after the damage")
            draw_guessing(panel, classes)
            share_axis(panel, f"dead {parts}")
        left.set_title("The default machine")
        right.set(title="The 1960 machine", ylabel="")
        key(figure, left)

    return plot("accuracy", bands(cells.harmed.shape[1]), draw, (8, 3.8))
