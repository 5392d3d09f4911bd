"""Pieces of plots that several lessons use: axes, scores, cards, and points in a plane."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from mark1.array import Array
from mark1.report.figures import COLOURS
from mark1.studies.lessons.common.points import SWITCHES, Truth
from mark1.studies.lessons.common.scores import Scores, luck_range

BLUE, ORANGE, GREEN, PLUM = COLOURS[:4]
GREY = COLOURS[-1]
GATE_VIEW = -0.5, 1.5
GATE_KEY = "A filled orange dot should light the lamp, and a hollow blue one should not."


def percent_axis(panel: Axes, label: str = "right on unseen cards", lowest: float = 0) -> None:
    panel.set(ylabel=label, ylim=(lowest, 1))
    panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panel.grid(axis="y", color="#eeeeee")
    panel.set_axisbelow(True)


def share_axis(panel: Axes, label: str) -> None:
    """Percentages along the bottom."""
    panel.set_xlabel(label)
    panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def log_axis(panel: Axes, label: str, ticks: Sequence[float], names: Sequence[str] = ()) -> None:
    """A logarithmic scale along the bottom, marked at these places only."""
    panel.set(xscale="log", xlabel=label)
    panel.set_xticks(ticks, names or [f"{tick:,}" for tick in ticks])
    panel.minorticks_off()


def draw_spread(panel: Axes, scores: Scores, label: str = "", **style: Any) -> None:
    """The mean score as a line, in a band from the lowest to the highest."""
    amounts, rows = list(scores), np.array(list(scores.values()))
    style = {"marker": "o", "markersize": 4, "clip_on": False, **style}
    (line,) = panel.plot(amounts, rows.mean(axis=1), label=label, **style)
    panel.fill_between(amounts, rows.min(axis=1), rows.max(axis=1), fc=line.get_color(), alpha=0.15)


def bands(machines: int) -> str:
    """The caption for `draw_spread`."""
    return f"A line is the average of {machines} machines, in a band from the worst to the best."


def draw_expected(panel: Axes, x: ArrayLike, shares: list[float], trials: int, label: str) -> None:
    """A predicted share of successes, in the band that sampling error explains."""
    low, high = np.array([luck_range(trials, share) for share in shares]).T
    panel.plot(x, shares, color="black", label=label, clip_on=False)
    panel.fill_between(x, low, high, color="#e4e4e4", label="sampling error")


def draw_guessing(panel: Axes, classes: int) -> None:
    panel.axhline(1 / classes, color=GREY, linestyle=":", label="guessing")


def draw_cards(
    figure: FigureBase, cards: Array, titles: Sequence[str], across: int, **style: Any
) -> None:
    """Grids of cells in rows of `across`, by default dark where there is ink."""
    # One picture for all the cards: a panel each takes seconds for an alphabet.
    count, height, width = cards.shape
    gap = max(1, width // 7)
    title_height = max(2, round(height * max(across, 6) / 30))
    wide, tall = width + gap, height + title_height
    sheet = np.full((math.ceil(count / across) * tall, across * wide), np.nan)
    panel = figure.subplots()
    for number, title in enumerate(titles):
        row, column = divmod(number, across)
        top, left = row * tall + title_height, column * wide
        sheet[top : top + height, left : left + width] = cards[number]
        x = left - 0.5 + np.array([0, width, width, 0, 0])
        y = top - 0.5 + np.array([0, 0, height, height, 0])
        panel.plot(x, y, color="#bbbbbb", lw=0.8, clip_on=False)
        panel.text(x[0] + width / 2, y[0] - height / 30, title, ha="center", va="bottom")
    style = {"cmap": "Greys", "vmin": 0, "vmax": 1, **style}
    panel.imshow(sheet, interpolation="none", **style)
    panel.set_axis_off()


def bare(panel: Axes, title: str, low: float = -1, high: float = 1) -> None:
    """A square of the plane, with no axes."""
    panel.set(xlim=(low, high), ylim=(low, high), xticks=[], yticks=[], title=title, frame_on=False)


def draw_points(panel: Axes, points: Array, targets: Array, size: float = 12) -> None:
    """Filled orange for +1 and hollow blue for -1, which a black-and-white print keeps apart."""
    for chosen, face, edge in ((targets > 0, ORANGE, ORANGE), (targets <= 0, "white", BLUE)):
        x, y = points[chosen].T
        panel.scatter(x, y, size, face, edgecolors=edge, linewidths=size**0.5 / 6 + 0.4, zorder=3)
    panel.set_aspect("equal")


def draw_gate(panel: Axes, truth: Truth, title: str, size: float = 110) -> None:
    panel.set(xlim=GATE_VIEW, ylim=GATE_VIEW, xticks=[0, 1], yticks=[0, 1], title=title, xlabel="A")
    panel.set_ylabel("B", rotation=0)
    panel.xaxis.labelpad = panel.yaxis.labelpad = -8
    draw_points(panel, SWITCHES, np.array(truth), size)


def draw_boundary(panel: Axes, weights: Array, shade: bool = False, **style: Any) -> None:
    """The line on which the sum is zero, across the panel's present limits."""
    x, y = np.meshgrid(panel.get_xlim(), panel.get_ylim())
    panel.set_autoscale_on(False)
    if shade:
        _tint(panel, x, y, weights[0] * x + weights[1] * y + weights[2])
    square = weights[:2] @ weights[:2]
    if square:
        foot = -weights[2] * weights[:2] / square
        along = foot[0] - weights[1], foot[1] + weights[0]
        style = {"color": "black", "zorder": 4, **style}
        panel.axline(tuple(foot), along, **style)


def draw_answers(panel: Axes, lean: Callable[[Array], Array], across: int) -> None:
    """A boundary that may bend. `lean` is above zero for the points that are called orange."""
    steps = np.linspace(*panel.get_xlim(), across)
    x, y = np.meshgrid(steps, steps)
    sums = lean(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    _tint(panel, x, y, sums)
    panel.contour(x, y, sums, [0], colors="black", zorder=4)


def _tint(panel: Axes, x: Array, y: Array, sums: Array) -> None:
    """Orange where the sum is above zero, and blue elsewhere."""
    beyond = np.abs(sums).max() + 1
    panel.contourf(x, y, sums, [-beyond, 0, beyond], colors=(BLUE, ORANGE), alpha=0.16)
