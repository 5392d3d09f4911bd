"""The experiments reported of 1958 to 1960, on the 1960 machine, with no framing."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.cards import HISTORIC_DECKS, render_deck
from mark1.config import Config, configure
from mark1.report.figures import Plot, plot
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import (
    BLUE,
    FIRST_SIZE,
    ORANGE,
    draw_cards,
    draw_spread,
    percent_axis,
)
from mark1.studies.lessons.common.machines import (
    ON_PICTURES,
    as_seen,
    decks,
    seeds,
    spread,
    trained,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, Table, only_if
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf
from mark1.text import counted

MACHINES = 10
SHIFTS = (0, 1, 2, 4)
"""How far a figure may move, in twentieths of the card: cells of the real retina."""
_FEW_CARDS = 500
"""With fewer, the luck of the deck matters, so each machine gets a deck of its own."""
_TEST_CARDS = {"square-circle": 1000}
"""Per class, where the reported figure is too near to 100% for the usual number."""
SETUP = Setup(
    [
        configure("1960", settings={**deck.settings, "training.stop_when_converged": True}).changed(
            {"cards.test_count": _TEST_CARDS[name]} if name in _TEST_CARDS else {}
        )
        for name, deck in HISTORIC_DECKS.items()
    ],
    ON_PICTURES._replace(classes=2),
    {
        "cards.move": VARIED,
        **dict.fromkeys(
            ("cards.classes", "cards.stencil", "cards.turned", "cards.tilt_deg"),
            "each experiment has its own figures, and turns them as it is said to have",
        ),
    },
)


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    configs = dict(zip(HISTORIC_DECKS, what_if.apply(SETUP), strict=True))
    experiments = [
        {
            "name": name,
            "title": HISTORIC_DECKS[name].words,
            **REPORTS[name]._asdict(),
            "cards": 2 * config.cards.count,
            "test_cards": 2 * config.cards.test_count,
            "measured": [_at_shift(config, shift, seed) for shift in SHIFTS],
        }
        for name, config in configs.items()
    ]
    figures = {"machines": MACHINES, "experiments": experiments}
    seen = [_examples(config, seed) for config in configs.values()]
    return figures, findings(figures, configs["left-right"], np.array(seen))


def _at_shift(config: Config, shift: int, seed: int) -> Figures:
    """Accuracy on unseen cards after one look at each card, and after all the epochs."""
    size = 2 * config.cards.count
    piles = MACHINES if size < _FEW_CARDS else 1
    config = config.changed({"cards": {"move": shift / 20, "count": config.cards.count * piles}})
    deck, unseen = decks(config, seed)
    once, practised = [], []
    for number, machine in enumerate(seeds(seed, MACHINES)):
        cards = deck[number * size : (number + 1) * size] if piles > 1 else deck
        run = trained(cards, config, machine, epochs=1)
        once.append(run.test(unseen).accuracy)
        practised.append(run.train(cards, epochs=config.training.epochs).test(unseen).accuracy)
    return {
        "shift_cells": shift,
        **spread("accuracy", practised),
        **spread("one_look_accuracy", once),
    }


def _examples(config: Config, seed: int) -> Array:
    """Two cards of each class, as the retina sees them."""
    deck = render_deck(config.changed({"cards.count": 2}).cards, seed)
    return as_seen(Run.start(deck, config), deck, slice(None))


class Report(NamedTuple):
    reported: str
    reported_accuracy: float | None
    reported_a_units: int | None
    source: str
    said_to_move: bool = False


_WIKIPEDIA = "Wikipedia, “Mark I Perceptron”"
_CHRONICLE = "Cornell Chronicle, “Professor’s perceptron paved the way for AI”, 2019"
_SECONDARY = "a secondary account, unconfirmed"
REPORTS = {
    "left-right": Report("learned", None, None, _CHRONICLE),
    "square-diamond": Report("100%", 1, 1000, _WIKIPEDIA),
    "x-e": Report("100%", 1, None, _SECONDARY),
    "x-e-turned": Report("no score found", None, None, _SECONDARY),
    "e-f": Report("over 80%", 0.8, 1000, _WIKIPEDIA),
    "square-circle": Report("99.8%", 0.998, 500, _WIKIPEDIA, said_to_move=True),
}
_COMPARED = 2
"""The shift, in cells, that the sentences speak of."""


def findings(figures: Figures, config: Config, seen: Array) -> Findings:
    """`seen` is some cards of each experiment, as the retina sees them."""
    experiments, machines, cards = figures["experiments"], figures["machines"], config.cards
    scored = [row for row in experiments if row["reported_accuracy"]]
    checks, reached = [*map(_check, scored)], [*map(_furthest, scored)]
    unframed = config.optics.framing in ("none", "camera")
    still, far = (
        np.mean([row["measured"][end]["accuracy"] for row in experiments]) for end in (0, -1)
    )
    shifts = [point["shift_cells"] for point in experiments[0]["measured"]]
    return Findings(
        opening="The first learning machines, called perceptrons, were taught to tell two figures "
        "apart. They saw a picture as 20×20 small squares, called cells. We repeat six "
        "of their tests. The reports give a score, but not how far a figure could move about in "
        "the picture. So we try several distances, and set each result beside the report.",
        first_plot=_curves_plot("experiments", experiments, "accuracy", machines),
        sections=[
            Section(
                "The cards",
                f"Our machine has {counted(config.plugboard.a_units, 'A-unit')}, and the Mark I "
                "had 512. "
                + (
                    "As on the real one, nothing centres a figure or changes its size."
                    if unframed
                    else "Here the camera centres and scales each figure, which the real one never "
                    "did."
                ),
                _cards_plot(experiments, seen),
            ),
            Section(
                "Beside the reports",
                "Each score is the average on unseen cards, then the worst and the best of "
                f"{machines} machines. The headings say how far a figure may move, both across and "
                "down.",
                Table(
                    ["test", "cards", "reported", *(counted(shift, "cell") for shift in shifts)],
                    [
                        [
                            row["title"],
                            f"{row['cards']:,}",
                            row["reported"],
                            *(_score(point, "\n") for point in row["measured"]),
                        ]
                        for row in experiments
                    ],
                    words=True,
                ),
                only_if(
                    far < still - 0.05,
                    "Moving a figure makes the task harder, because it then lights other "
                    "photocells. So a score means little until you know how much the cards varied.",
                ),
                Table(
                    ["test", "A-units in the report", "where the report is from"],
                    [
                        [row["title"], row["reported_a_units"] or "not known", row["source"]]
                        for row in experiments
                    ],
                    words=True,
                ),
            ),
            Section(
                "One look at each card",
                "Nor do the reports say how often each card was shown. Above, a machine could go "
                f"through its deck up to {counted(config.training.epochs, 'time')}. Here it sees "
                "each card just once.",
                _curves_plot("one-look", experiments, "one_look_accuracy", machines),
            ),
        ],
        checks=checks,
        observations=[
            f"{row['title'][0].upper()}{row['title'][1:]}, after {row['cards']:,} cards that move "
            f"by up to {_COMPARED} cells: {_score(point)}, and "
            f"{_percent(point['one_look_accuracy'])} after one look at each."
            for row in experiments
            for point in row["measured"]
            if point["shift_cells"] == _COMPARED
        ],
        answer=f"Of the {len(checks)} reported scores, it reached {sum(map(bool, reached))} with "
        "figures that move"
        + only_if(0 in reached, f", and {reached.count(0)} only with figures that do not")
        + f". Over all six tests it got {still:.0%} right with no movement, and {far:.0%} with "
        f"moves of up to {shifts[-1]} cells.",
        questions=[
            "A newspaper says that a machine is “100% right”. What would you ask its makers?",
            "Count the cells in which E differs from F, and from X. What else differs between "
            "those two tests?",
            "Why is it a poor test if a figure never moves and never turns?",
            "Suppose that the camera centred every figure. Which test would that make impossible?",
        ],
        caveats=[
            "All the reports are known at second hand. The test of left against right was run in "
            "1958 on an IBM 704 computer. The Mark I had 512 A-units, so the reports with 1,000 "
            "may be of simulations too, and the 99.8% may come from a calculation.",
            f"The figures' width ({_cells(cards.smallest, cards.largest)} cells), the pen "
            f"({_cells(cards.pen)} cells), the mark and the letters' shapes are assumed, as are "
            "the wires to each A-unit and the hardware's flaws. The diamond is the square, turned. "
            "The turned letters lean by up to 30°, and the square against the circle is at any "
            "angle.",
            only_if(
                seen.shape[2:] != (20, 20),
                "A cell here means a twentieth of the card, whatever the retina.",
            ),
            "The square is as wide as the circle, so it has more ink, which may help the machine.",
            "A figure that neither moves nor turns can give test cards that are the same as the "
            "training cards. One that moves far may run over the edge of the card.",
            "With a small deck, each machine has its own cards. With a large one, they share them. "
            "All the machines of one test are tested on the same cards.",
        ],
    )


def _cells(*shares: float) -> str:
    return " to ".join(f"{20 * share:.3g}" for share in sorted(set(shares)))


def _percent(share: float) -> str:
    """Only a score with no mistake is called 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _score(point: Figures, between: str = " ") -> str:
    mean, each = _percent(point["accuracy"]), point["accuracy_by_seed"]
    worst, best = (_percent(end).removesuffix("%") for end in (each.min(), each.max()))
    return (
        mean
        if each.min() == 1
        else f"{mean}{between}({worst}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{best})"
    )


def _furthest(row: Figures) -> int | None:
    """The greatest shift at which the reported score was reached, if there is one."""
    points = row["measured"]
    return max(
        (p["shift_cells"] for p in points if round(p["accuracy"], 3) >= row["reported_accuracy"]),
        default=None,
    )


def _check(row: Figures) -> Check:
    shift, scores = _furthest(row), {p["shift_cells"]: p["accuracy"] for p in row["measured"]}
    if shift is None:
        measured = f"At best {max(scores.values()):.1%}."
    elif shift:
        measured = f"{_percent(scores[shift])} with moves of up to {counted(shift, 'cell')}."
    else:
        measured = (
            f"Only when the figures do not move. With moves of up to 1 cell, {scores[1]:.1%}."
        )
    moving = only_if(row["said_to_move"], ", with figures that move")
    prediction = f"For {row['title']}, {row['reported']} right can be reached{moving}."
    held = bool(shift) if row["said_to_move"] else shift is not None
    return Check(prediction, measured, held, row["source"])


def _curves_plot(name: str, experiments: list[Figures], score: str, machines: int) -> Plot:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(2, 3, sharex=True, sharey=True).ravel()
        lowest = min(
            point[f"{score}_by_seed"].min() for row in experiments for point in row["measured"]
        )
        for panel, row in zip(panels, experiments, strict=True):
            shifts, shares = (
                [point[k] for point in row["measured"]] for k in ("shift_cells", f"{score}_by_seed")
            )
            draw_spread(panel, shifts, shares, "", color=BLUE, zorder=3)
            if row["reported_accuracy"]:
                panel.axhline(row["reported_accuracy"], color=ORANGE, linestyle="--", clip_on=False)
            panel.text(
                0.03,
                0.05,
                f"reported: {row['reported']}",
                color=ORANGE,
                size=9,
                transform=panel.transAxes,
            )
            percent_axis(panel, "", lowest=min(0.4, lowest))
            panel.set_title(row["title"], size=10)
            panel.set(xticks=shifts, yticks=[0.5, 0.75, 1])
        figure.supxlabel("how far the figure may move, in cells", size=10)
        figure.supylabel("right on new pictures", size=10)

    caption = (
        f"Blue is the average of {machines} of our machines, in a band from the worst to the best."
    )
    return plot(name, caption, draw, FIRST_SIZE)


def _cards_plot(experiments: list[Figures], seen: Array) -> Plot:
    def draw(figure: Figure) -> None:
        for part, row, cards in zip(
            figure.subfigures(3, 2, squeeze=False).ravel(), experiments, seen, strict=True
        ):
            draw_cards(part, cards, [""] * len(cards), len(cards))
            part.axes[0].set_title(row["title"], y=0.88)

    caption = (
        f"Four cards of each test, as the retina sees them. These move by up to {_COMPARED} cells."
    )
    return plot("cards", caption, draw, (8, 3.9))
