"""Pieces of plots that several lessons use."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import PercentFormatter

from mark1.array import Array
from mark1.report.figures import COLOURS

BLUE, ORANGE, GREEN, PLUM = COLOURS[:4]
GREY = COLOURS[-1]


def key(figure: Figure, panel: Axes) -> None:
    """The legend of one panel, above the whole figure."""
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=4)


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
