"""A-units: Rosenblatt's Pa and Pc against the plugboard, and what A-units do for turned shapes."""

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.cards import Deck
from mark1.config import Config, configure
from mark1.hardware.inference import pot_inputs
from mark1.report.figures import COLOURS, Plot, plot
from mark1.runs.input_spec import InputSpec
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import (
    BLUE,
    FIRST_SIZE,
    ORANGE,
    bands,
    draw_cards,
    draw_guessing,
    draw_spread,
    key,
    log_axis,
    percent_axis,
    share_axis,
)
from mark1.studies.lessons.common.machines import (
    CARDS,
    ON_PICTURES,
    as_seen,
    decks,
    seeds,
    spread,
    trained,
)
from mark1.studies.lessons.common.rosenblatt import Wiring, pa, pc
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, only_if
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf

WIRINGS = (Wiring(7, 3, 1), Wiring(5, 5, 1), Wiring(10, 0, 5))
LIT = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
MOVED = (0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)
STIMULI = 150
USUAL_A_UNITS = 512
A_UNITS, MACHINES = (32, 128, USUAL_A_UNITS, 2048), 3
PLACES = {"near_the_middle": 0.2, "anywhere": 1.0}
"""How far off centre a shape may be, as `cards.shift`."""
_UNFRAMED = {
    "cards": CARDS | {"turned": 1, "by_hand": 0, "filled": 0.5, "largest": 0.95, "count": 700},
    "optics": {"framing": "none", "blur": 0},
    "plugboard.wiring": "random",
    "units.code": "largest",
    "training": {"rule": "averaged", "step": 2, "epochs": 20},
}
# With no A-units the pots get the cells' grey levels, which serve them better than on/off.
SETUP = Setup(
    [configure(preset, settings=_UNFRAMED) for preset in ("default", "1960")],
    ON_PICTURES,
    dict.fromkeys(("plugboard.a_units", "cards.shift"), VARIED)
    | dict.fromkeys(
        ("cards.classes", "cards.turned", "cards.tilt_deg"), "it is about shapes at any angle"
    ),
)


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    plain, wired = what_if.apply(SETUP)
    on, kept = zip(*(_formulas(wired, wiring, seed) for wiring in WIRINGS), strict=True)
    configs = [plain, *(wired.changed({"plugboard.a_units": count}) for count in A_UNITS)]
    cards = {
        place: decks(wired.changed({"cards.shift": shift}), seed) for place, shift in PLACES.items()
    }
    shapes = {
        place: [_accuracy(config, *pair, seed) for config in configs]
        for place, pair in cards.items()
    }
    near = {row["a_units"]: row["accuracy"] for row in shapes["near_the_middle"]}
    figures: Figures = {
        "pa": [row for rows in on for row in rows],
        "pc": [row for rows in kept for row in rows],
        "accuracy_without_a_units": near[0],
        "accuracy_with_a_units": near[USUAL_A_UNITS],
        "gain": near[USUAL_A_UNITS] - near[0],
        "turned_shapes": shapes,
    }
    for name in ("pa", "pc"):
        errors = [abs(row["measured"] - row["predicted"]) for row in figures[name]]
        figures[f"{name}_largest_error"] = max(errors)
    shares = np.linspace(0, 1, 41)
    curves: dict[tuple[int, ...], Array] = {
        wiring: np.array([(x, pa(wiring, x), pc(wiring, 0.5, x, x)) for x in shares])
        for wiring in WIRINGS
    }
    unseen = cards["near_the_middle"][1]
    seen = as_seen(Run.start(unseen, wired), unseen, slice(9))
    names = [unseen.labels[number] for number in unseen.classes[:9]]
    return figures, findings(figures, wired, curves, seen, names)


def _formulas(config: Config, wiring: Wiring, seed: int) -> tuple[list[Figures], list[Figures]]:
    """Pa and Pc as the machine's lamps show them, beside Rosenblatt's values."""
    config = config.changed({"plugboard": wiring._asdict()})
    machine = Run(config, InputSpec(labels=("first", "second")), seed).machine
    # Each stimulus ranks the cells at random, so a range of ranks lights an exact share of them.
    places = np.tile((np.arange(machine.cells) + 0.5) / machine.cells, (STIMULI, 1))
    ranks = np.random.default_rng(seed).permuted(places, axis=1)

    def lamps(low: float, high: float) -> Array:
        return pot_inputs(machine, ((low < ranks) & (ranks < high)).astype(np.float32))[:, :-1] > 0

    first, named = lamps(0, 0.5), wiring._asdict()
    return [
        {**named, "lit": lit, "measured": lamps(0, lit).mean(), "predicted": pa(wiring, lit)}
        for lit in LIT
    ], [
        {
            **named,
            "moved": moved,
            "measured": lamps(moved / 2, 0.5 + moved / 2)[first].sum() / max(first.sum(), 1),
            "predicted": pc(wiring, 0.5, moved, moved),
        }
        for moved in MOVED
    ]


def _accuracy(config: Config, deck: Deck, unseen: Deck, seed: int) -> Figures:
    shares = [
        trained(deck, config, machine).test(unseen).accuracy for machine in seeds(seed, MACHINES)
    ]
    return {"a_units": config.plugboard.a_units, **spread("accuracy", shares)}


Curves = dict[tuple[int, ...], Array]
"""For each wiring, rows of a share of the retina and the formulas' Pa and Pc for it."""


def findings(
    figures: Figures, config: Config, curves: Curves, seen: Array, names: list[str]
) -> Findings:
    """`seen` is some cards as the retina sees them, and `names` their classes."""
    shapes, board = figures["turned_shapes"], config.plugboard
    scores = {
        place: {row["a_units"]: row["accuracy"] for row in rows} for place, rows in shapes.items()
    }
    near, far = (by_count[USUAL_A_UNITS] - by_count[0] for by_count in scores.values())
    return Findings(
        opening="A simple machine gives each light sensor its own knob. The machine of 1960 put a "
        "tangle in between: hundreds of small detectors, each wired to a few sensors by chance. "
        "A detector comes on for “ink here, but not there”, and has a knob of its own. We teach "
        "both machines to name shapes. Does the tangle help?",
        first_plot=_shapes_plot(shapes, len(config.cards.classes)),
        sections=[
            Section(
                "The cards",
                "The detectors are called association units, or A-units. "
                + only_if(
                    config.optics.framing == "none",
                    "These shapes come at any angle, and the camera does nothing to line them up. ",
                )
                + only_if(
                    near > 0.1,
                    "Ink on one photocell says little about such cards. Ink here but not there "
                    "says more, and that is what an A-unit sees.",
                ),
                _cards_plot(seen, names),
            ),
            Section(
                "Random, and yet predictable",
                "Some of an A-unit's wires count +1 when their cell is lit, and others count −1. "
                "The unit comes on when the total reaches a fixed number, its threshold.",
                "Nobody can say what one unit will do without tracing its wires. But Frank "
                "Rosenblatt, who built the machine, worked out what the crowd does, as you would "
                "for tossed coins. He called the share of the units that a card turns on Pa. The "
                "share of those that stay on when the card is changed is Pc.",
                _formulas_plot(figures, curves),
                "Pc is why such a machine can answer a card that it has never seen. Cards that are "
                "alike turn on many of the same units, and so use many of the same pots.",
            ),
        ],
        checks=[
            Check(
                f"Every measured {name} is within 0.02 of the formula.",
                f"The largest difference was {gap:.4f}.",
                gap < 0.02,
                "Rosenblatt's formulas, for wires that go anywhere",
            )
            for name, gap in (
                ("Pa", figures["pa_largest_error"]),
                ("Pc", figures["pc_largest_error"]),
            )
        ],
        observations=[
            f"On shapes {place.replace('_', ' ')}, the machine with no A-units got "
            f"{by_count[0]:.1%} right, and the one with {USUAL_A_UNITS} got "
            f"{by_count[USUAL_A_UNITS]:.1%}."
            for place, by_count in scores.items()
        ],
        answer=only_if(
            near > 0.03,
            "Each A-unit notices a combination of cells, which one pot per cell cannot do. ",
        )
        + "On shapes near the middle of the card, accuracy was "
        f"{figures['accuracy_without_a_units']:.0%} with no A-units, and "
        f"{figures['accuracy_with_a_units']:.0%} with {USUAL_A_UNITS}."
        + only_if(
            near > 0.03 and far < near - 0.05,
            " The gain is smaller, or gone, when the shapes may be anywhere.",
        ),
        questions=[
            "A unit has two +1 wires, one −1 wire and a threshold of 1. Half the cells are lit. "
            "List the eight cases, and find Pa.",
            "Which wiring cares least about how much of the retina is lit? Why might that help?",
            only_if(
                near > 0, "About how many A-units does it take to match the machine that has none?"
            ),
            "Moving an outline by one cell changes most of its lit cells. What does Pc predict?",
        ],
        caveats=[
            "How many wires an A-unit had is assumed. For the shapes, each has "
            f"{board.excitatory} that count +1 and {board.inhibitory} that count −1.",
            "The formulas let two wires of a unit go to the same cell, and so does this machine.",
            only_if(
                (config.training.rule, config.units.code) == ("averaged", "largest"),
                "For the shapes, both machines have one unit per class and use the averaged rule, "
                "so that neither is judged on a lucky last card. The Mark I did neither.",
            ),
            "Unless retina.threshold is set, the machine with no A-units sees shades of grey, and "
            "the other sees only on and off.",
        ],
    )


def _shapes_plot(shapes: dict[str, list[Figures]], classes: int) -> Plot:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, 2, sharey=True)
        for panel, (place, (none, *rows)) in zip(panels, shapes.items(), strict=True):
            counts, shares = (
                [row[name] for row in rows] for name in ("a_units", "accuracy_by_seed")
            )
            draw_spread(panel, counts, shares, "with detectors", color=BLUE)
            panel.axhline(none["accuracy"], color=ORANGE, linestyle="--", label="with none")
            draw_guessing(panel, classes)
            percent_axis(panel, "right on new pictures")
            log_axis(panel, "detectors", counts)
            panel.set_title(f"Shapes {place.replace('_', ' ')}")
            panel.label_outer()
        key(figure, panel)

    machines = len(shapes["anywhere"][0]["accuracy_by_seed"])
    return plot("shapes", f"Higher is better. {bands(machines)}", draw, FIRST_SIZE)


def _cards_plot(seen: Array, names: list[str]) -> Plot:
    def draw(figure: Figure) -> None:
        draw_cards(figure, seen, names, len(names))

    return plot("cards", "Some of the cards, as the 1960 retina sees them.", draw, (8, 1.2))


def _formulas_plot(figures: Figures, curves: Curves) -> Plot:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        for (wiring, curve), colour in zip(curves.items(), COLOURS, strict=False):
            label = "{} plus, {} minus, threshold {}".format(*wiring)
            left.plot(curve[:, 0], curve[:, 1], color=colour, label=label)
            right.plot(curve[:, 0], curve[:, 2], color=colour)
            for panel, name, share in ((left, "pa", "lit"), (right, "pc", "moved")):
                dots = [
                    (row[share], row["measured"])
                    for row in figures[name]
                    if (row["excitatory"], row["inhibitory"], row["threshold"]) == wiring
                ]
                panel.plot(*np.transpose(dots), "o", color=colour, clip_on=False)
        percent_axis(left, "Pa: A-units that are on")
        share_axis(left, "cells that are lit")
        percent_axis(right, "Pc: those that stay on")
        share_axis(right, "ink moved to other cells, of a half-lit card")
        key(figure, left)

    caption = f"Lines are the formulas. Each dot counts {USUAL_A_UNITS} A-units on random cards."
    return plot("formulas", caption, draw, (8, 3.6))
