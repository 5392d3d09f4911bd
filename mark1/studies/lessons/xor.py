"""XOR solved twice: by A-units that are wired at random, and by backpropagation."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.config import configure
from mark1.hardware.inference import pot_inputs
from mark1.report.figures import Plot, plot
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import (
    BLUE,
    FIRST_SIZE,
    GREY,
    ORANGE,
    draw_expected,
    key,
    percent_axis,
)
from mark1.studies.lessons.common.luck import within_luck
from mark1.studies.lessons.common.machines import seeds, trained
from mark1.studies.lessons.common.network import ACTIVATIONS, Networks
from mark1.studies.lessons.common.plane import (
    GATE_KEY,
    GATE_VIEW,
    draw_answers,
    draw_boundary,
    draw_gate,
    draw_points,
    grid,
)
from mark1.studies.lessons.common.points import GATES, ON_POINTS, POINTS_FIXED, SWITCHES, gate_deck
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, Table, only_if
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf

XOR = np.array(GATES["XOR"])
A_UNITS, BOARDS = (2, 4, 6, 8, 12, 16, 32), 120
NETWORKS, STEPS, STEP = 40, 3000, 1.0
_PLUGBOARD = {"a_units": 2, "wiring": "random", "excitatory": 1, "inhibitory": 1}
_WIRES = [
    f"plugboard.{name}" for name in ("wiring", "reach", "excitatory", "inhibitory", "threshold")
]
SETUP = Setup(
    [
        configure(
            "ideal",
            settings={
                "plugboard": _PLUGBOARD,
                "training": {"stop_when_converged": True, "epochs": 12},
            },
        )
    ],
    ON_POINTS,
    {
        **POINTS_FIXED,
        **dict.fromkeys(_WIRES, "its formula is for A-units that mean “this switch and not that”"),
        "plugboard.a_units": VARIED,
    },
)


class Trained(NamedTuple):
    networks: Networks
    losses: Array
    """One row per step."""
    solved: Array
    hidden_moved: float


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    (config,), deck = what_if.apply(SETUP), gate_deck(GATES["XOR"])
    configs = {count: config.changed({"plugboard.a_units": count}) for count in (0, *A_UNITS)}
    alone = trained(deck, configs[0], seed)
    machines = {n: [trained(deck, configs[n], s) for s in seeds(seed, BOARDS)] for n in A_UNITS}
    smallest = max(machines[2], key=lambda run: run.train_accuracy or 0)
    networks = {name: _backpropagate(name, seed) for name in ACTIVATIONS}
    relu = networks["ReLU"]
    best = int(relu.losses[-1].argmin())
    figures = {
        "one_layer": {"solved": _solved(alone), "accuracy": alone.train_accuracy},
        "a_units": {"solved": _solved(smallest), "accuracy": smallest.train_accuracy},
        "random_plugboards": [
            {
                "a_units": count,
                "solved": np.mean([*map(_solved, runs)]),
                "predicted": lucky_share(count),
            }
            for count, runs in machines.items()
        ],
        "backpropagation": {
            "solved": relu.solved[best],
            "outputs": relu.networks.answers(SWITCHES)[best],
            "loss": relu.losses[-1, best],
        },
        "activations": {
            name: {"solved": result.solved.mean(), "hidden_moved": result.hidden_moved}
            for name, result in networks.items()
        },
    }
    places = grid(GATE_VIEW, 120)
    answers = places, relu.networks.answers(places)[best] - 0.5
    redrawn = Redrawn(SWITCHES, pot_inputs(smallest.machine, SWITCHES)[:, :2], smallest.weights[0])
    network = Backpropagation(relu.losses, best, answers, ACTIVATIONS, STEP)
    return figures, findings(figures, BOARDS, lucky_share, redrawn, network)


def lucky_share(a_units: int) -> float:
    """The chance of both "A and not B" and "B and not A". A unit is each one time in four."""
    return 1 - 2 * 0.75**a_units + 0.5**a_units


def _solved(run: Run) -> bool:
    return run.train_accuracy == 1


def _backpropagate(activation: str, seed: int) -> Trained:
    networks = Networks(NETWORKS, ACTIVATIONS[activation], np.random.default_rng(seed))
    start = networks.hidden.copy()
    losses = np.array([networks.learn(SWITCHES, XOR, STEP) for _ in range(STEPS)])
    solved = (np.abs(networks.answers(SWITCHES) - XOR) < 0.25).all(axis=1)
    return Trained(networks, losses, solved, float(np.abs(networks.hidden - start).max()))


_XOR = 0, 1, 1, 0


class Redrawn(NamedTuple):
    """The four cards as the switches give them, and as the best machine's two A-units do."""

    switches: Array
    a_units: Array
    weights: Array


class Backpropagation(NamedTuple):
    losses: Array
    """A row for each step, and a column for each network."""
    best: int
    answers: tuple[Array, Array]
    """A grid of places, and the best network's leaning there."""
    activations: Mapping[str, Sequence[Callable[[Array], Array]]]
    """Each kind of hidden unit, as its output and its slope."""
    step: float


def findings(
    figures: Figures,
    machines: int,
    formula: Callable[[int], float],
    redrawn: Redrawn,
    network: Backpropagation,
) -> Findings:
    alone, two, boards = figures["one_layer"], figures["a_units"], figures["random_plugboards"]
    kinds, (steps, starts) = figures["activations"], network.losses.shape
    outputs = ", ".join(f"{output:.2f}" for output in figures["backpropagation"]["outputs"])
    inside = sum(within_luck(row["solved"], machines, row["predicted"]) for row in boards)
    most = boards[-1]
    return Findings(
        opening="A stair light has two switches, and is lit when exactly one of them is on. This "
        "rule is called XOR. The four dots are the four ways to set the switches. The machine "
        "learns by drawing one straight line, with the orange dots on one side and the blue dots "
        "on the other. Try it with a ruler. Can you find such a line?",
        first_plot=_puzzle_plot(),
        sections=[
            Section(
                "Rosenblatt's way: wire it at random",
                "No straight line divides those dots, so pots alone cannot learn XOR. But Frank "
                "Rosenblatt, who built the Mark I, put A-units between its inputs and its pots. "
                "Here each has two wires, plugged in at random. It comes on when its first wire "
                "is on and its second is off. The pots then see the A-units, and not the switches.",
                _redrawn_plot(redrawn, two["solved"]),
                "A quarter of such units mean “A and not B”, a quarter mean “B and not A”, and "
                "the rest never come on. XOR needs one of each useful kind. With n working units "
                "the chance of that is 1 − 2 × (¾)ⁿ + (½)ⁿ.",
                _boards_plot(boards, machines, formula),
            ),
            Section(
                "The later way: learn the middle layer too",
                "Today's networks give the units in the middle, called hidden units, weights of "
                "their own. A method called backpropagation asks of every weight: if this were a "
                "little larger, would the error go up or down? Then it moves them all a little "
                "downhill. This network has 2 inputs, 4 hidden units and 1 output.",
                _network_plot(network),
                "That question needs a slope. The Mark I's units jump from off to on like a step, "
                "and are flat everywhere else, so a small change tells you nothing. The other "
                "three kinds of unit below have a slope. The network above uses the last, ReLU.",
                _activations_plot(network, kinds),
            ),
            Section("The story", _STORY),
        ],
        checks=[
            Check(
                "Pots alone cannot get all four cards right.",
                f"They ended with {alone['accuracy']:.0%} right.",
                not alone["solved"],
                "geometry: no line divides the four dots",
            ),
            Check(
                "Two A-units are enough, if they are the right two.",
                f"The best of {machines} machines got {two['accuracy']:.0%} right.",
                two["solved"],
                "the perceptron convergence theorem",
            ),
            Check(
                "Random wirings succeed as often as the formula says, within sampling error.",
                f"They did at {inside} of {len(boards)} sizes.",
                inside == len(boards),
                "counting the ways to wire them",
            ),
            Check(
                "With steps for hidden units, backpropagation never moves a hidden weight.",
                f"The largest move was {kinds['step']['hidden_moved']:g}; with ReLU it was "
                f"{kinds['ReLU']['hidden_moved']:.1f}.",
                kinds["step"]["hidden_moved"] == 0,
                "calculus: a flat function has no slope",
            ),
        ],
        observations=[
            f"With ReLU units, {round(kinds['ReLU']['solved'] * starts)} of {starts} networks "
            f"learned XOR. Asked for 0, 1, 1, 0, the best gave {outputs}."
        ],
        answer="A layer in between, which redraws the cards so that a line can divide them. With "
        f"{most['a_units']} A-units wired at random, {most['solved']:.0%} of the machines learned "
        f"XOR. By backpropagation, {kinds['ReLU']['solved']:.0%} of the networks did.",
        questions=[
            only_if(
                two["solved"],
                "The two A-units put two cards on the same point. Which two, and why is that "
                "harmless?",
            ),
            "Use the formula: how many A-units make success more likely than not?",
            "A ReLU unit whose sum is below zero on all four cards never learns again. Why not?",
            "Find a recent headline about artificial intelligence. What was shown, and what was "
            "only promised?",
        ],
        caveats=[
            "The Mark I could not do backpropagation, so the network is worked out beside the "
            f"machine, and no setting changes it: a sigmoid output, squared error, and {steps:,} "
            f"steps of size {network.step:g}. It has succeeded when every output is within 0.25 "
            "of its target.",
            "Two wires for each A-unit is a choice made for this page.",
            "The story is told from later accounts, not from the original papers.",
        ],
    )


_STORY = Table(
    ["year", "what happened"],
    [
        (
            1958,
            "Rosenblatt shows reporters a perceptron, run on an IBM 704 computer, that learns to "
            "tell left from right. The New York Times reports that it is expected one day to "
            "“walk, talk, see, write, reproduce itself and be conscious of its existence”.",
        ),
        (1960, "The Mark I is shown: photocells, random wiring, and pots turned by motors."),
        (
            1969,
            "Minsky and Papert's book Perceptrons proves limits of machines with one learning "
            "layer. XOR is the smallest case. A-units solve that one, but with more switches "
            "some A-unit must be wired to every one of them. Interest and money move elsewhere.",
        ),
        (1986, "Backpropagation becomes widely known, and networks with many layers return."),
    ],
    words=True,
)


def _puzzle_plot() -> Plot:
    def draw(figure: Figure) -> None:
        panel = figure.subplots()
        draw_gate(panel, _XOR, "", 420)
        panel.set_xticks([0, 1], ["off", "on"])
        panel.set_yticks([0, 1], ["off", "on"])
        panel.set_xlabel("switch A", labelpad=4)
        panel.set_ylabel("switch B", labelpad=4, rotation=90)
        for (a, b), lit in zip(np.ndindex(2, 2), _XOR, strict=True):
            panel.text(a, b - 0.3, "lit" if lit else "dark", ha="center", size=12)

    return plot("puzzle", GATE_KEY, draw, FIRST_SIZE)


def _redrawn_plot(redrawn: Redrawn, solved: bool) -> Plot:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        draw_gate(left, _XOR, "What the switches say")
        right.set(xlim=GATE_VIEW, ylim=GATE_VIEW, xticks=[0, 1], yticks=[0, 1])
        right.set(title="What two A-units say", xlabel="first A-unit", ylabel="second A-unit")
        draw_points(right, redrawn.a_units, np.array(_XOR), 110)
        draw_boundary(right, redrawn.weights, shade=True)
        for panel, points in ((left, redrawn.switches), (right, redrawn.a_units)):
            for point in np.unique(points, axis=0):
                names = [f"{a:g}{b:g}" for a, b in redrawn.switches[(points == point).all(axis=1)]]
                panel.text(point[0], point[1] - 0.22, " and ".join(names), ha="center")

    outcome = "has found a line" if solved else "has found no line that works"
    caption = f"1 is on and 0 is off. On the right, the best machine with two A-units {outcome}."
    return plot("redrawn", caption, draw)


def _boards_plot(boards: list[Figures], machines: int, formula: Callable[[int], float]) -> Plot:
    def draw(figure: Figure) -> None:
        sizes = [row["a_units"] for row in boards]
        panel, counts = figure.subplots(), range(1, sizes[-1] + 1)
        draw_expected(panel, counts, [*map(formula, counts)], machines, "the formula")
        panel.plot(sizes, [row["solved"] for row in boards], "o", label="measured", clip_on=False)
        panel.set(xlabel="A-units", xticks=sizes)
        percent_axis(panel, "learned XOR")
        key(figure, panel)

    return plot("plugboards", f"Each dot is {machines} machines, each wired anew.", draw, (8, 2.9))


def _network_plot(network: Backpropagation) -> Plot:
    def draw(figure: Figure) -> None:
        (left, right), losses = figure.subplots(1, 2, width_ratios=(3, 2)), network.losses
        steps = np.unique(np.geomspace(1, len(losses), 120).astype(int))
        left.plot(steps, losses[steps - 1], color=GREY, alpha=0.25, linewidth=1)
        left.plot(steps, losses[steps - 1, network.best], color=ORANGE, linewidth=2.5)
        left.set(xscale="log", xlabel="steps downhill", ylabel="error", ylim=(0, None))
        left.set_title(f"{losses.shape[1]} networks learning")
        left.xaxis.set_major_formatter("{x:,.0f}")
        draw_gate(right, _XOR, "The answers of the orange one")
        draw_answers(right, *network.answers)

    return plot("network", "A line that levels off above zero is a network that got stuck.", draw)


def _activations_plot(network: Backpropagation, kinds: Figures) -> Plot:
    starts = network.losses.shape[1]

    def draw(figure: Figure) -> None:
        sums = np.linspace(-4, 4, 400)
        panels = figure.subplots(1, len(kinds), sharey=True)
        for panel, (name, (value, slope)) in zip(panels, network.activations.items(), strict=True):
            panel.axhline(0, color="#dddddd", linewidth=1)
            panel.plot(sums, value(sums), color=BLUE, lw=2.5, label="output")
            panel.plot(sums, slope(sums), "--", color=ORANGE, label="its slope")
            panel.set_title(
                f"{name}\n{round(kinds[name]['solved'] * starts)} of {starts} learned XOR"
            )
            panel.set(xlabel="sum", ylim=(-1.2, 2), xticks=[-4, 0, 4], yticks=[-1, 0, 1, 2])
        key(figure, panel)

    caption = (
        f"The same {starts} starts, with each kind of hidden unit. Steps succeed only when, "
        "like A-units, they happen to start out right."
    )
    return plot("activations", caption, draw, (8, 2.9))
