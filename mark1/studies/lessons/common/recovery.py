"""Harming trained machines, and training them again."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mark1.array import Array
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
from mark1.studies.lessons.common.machines import CARDS, decks, seeds, spread, trained

MACHINES = 8
POT_PER_CELL = {
    "plugboard.": "the lesson draws one pot for each photocell",
    "units.code": "the lesson draws the pots of one class",
}


def on_shapes(preset: str) -> Config:
    return configure(preset, settings={"cards": CARDS, "training.epochs": 20})


class Recovery(NamedTuple):
    """Accuracy on unseen cards: a row for each amount of harm, and a column for each machine."""

    amounts: Sequence[float]
    harmed: Array
    retrained: Array

    def at(self, amount: float) -> tuple[float, float]:
        """The mean accuracy when harmed, and when retrained."""
        row = self.amounts.index(amount)
        return float(self.harmed[row].mean()), float(self.retrained[row].mean())

    def draw(self, panel: Axes, harmed: str) -> None:
        draw_spread(panel, self.amounts, self.harmed, harmed, color=ORANGE)
        again = "then trained again"
        draw_spread(panel, self.amounts, self.retrained, again, color=BLUE, marker="s")
        percent_axis(panel)


class Comparison:
    """Machines that all train on one deck, and are all tested on another."""

    def __init__(self, config: Config, seed: int) -> None:
        self.seed = seed
        self.deck, self.unseen = decks(config, seed)

    def trained(self, config: Config) -> list[Run]:
        """Machines that differ in their flaws, their wiring and the order of their cards."""
        return [trained(self.deck, config, seed) for seed in seeds(self.seed, MACHINES)]

    def accuracies(self, runs: Sequence[Run]) -> list[float]:
        return [run.test(self.unseen).accuracy for run in runs]

    def harm(
        self, runs: Sequence[Run], amounts: Sequence[float], harm: Callable[[Run, Any], Run]
    ) -> Recovery:
        """`harm` gives a harmed copy. Each is tested, trained as long again, and tested."""
        harmed, retrained = [], []
        for amount in amounts:
            copies = [harm(run, amount) for run in runs]
            harmed.append(self.accuracies(copies))
            for copy in copies:
                copy.train(self.deck, epochs=copy.state.epochs + copy.config.training.epochs)
            retrained.append(self.accuracies(copies))
        return Recovery(amounts, np.array(harmed), np.array(retrained))


def recovery_figures(recovery: Recovery, amount: str) -> list[dict[str, Any]]:
    return [
        {amount: value, **spread("accuracy", harmed), **spread("retrained_accuracy", again)}
        for value, harmed, again in zip(*recovery, strict=True)
    ]


def bank(run: Run) -> Array:
    """The pots of the first unit, as a grid."""
    return run.weights[0, :-1].reshape(run.machine.shape)


def banks_plot(banks: Mapping[str, Array], classes: Sequence[str]) -> Plot:
    """Six states of the first unit's pots, each under its name. It opens a lesson."""
    label = classes[1 if len(classes) == 2 else 0]
    weights = np.array(list(banks.values()))
    peak = np.abs(weights).max() or 1

    def draw(figure: Figure) -> None:
        draw_cards(figure, weights, list(banks), 3, cmap="RdBu_r", vmin=-peak, vmax=peak)

    caption = f"Each small square is one knob. Red says “{label}”, blue says “not”, white is zero."
    return plot("banks", caption, draw, FIRST_SIZE)
