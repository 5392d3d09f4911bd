"""Pieces of plots that several lessons use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from mark1.array import Array
from mark1.report.figures import COLOURS
from mark1.studies.lessons.common.luck import luck_range

BLUE, ORANGE, GREEN, PLUM, *_, GREY = COLOURS

FIRST_SIZE = 6.4, 3.3
"""The largest plot that fits on the first screen, in inches."""


def bands(machines: int) -> str:
    return f"A line is the average of {machines} machines, in a band from the worst to the best."


def key(figure: Figure, panel: Axes, columns: int = 4) -> None:
    """The legend of one panel, above the whole figure."""
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=columns)


def draw_spread(panel: Axes, x: ArrayLike, trials: ArrayLike, label: str, **style: Any) -> None:
    """The mean of each row of `trials` as a line, in a band from its lowest to its highest."""
    rows = np.asarray(trials)
    style = {"marker": "o", "markersize": 4, "clip_on": False, **style}
    (line,) = panel.plot(x, rows.mean(axis=1), label=label, **style)
    panel.fill_between(x, rows.min(axis=1), rows.max(axis=1), fc=line.get_color(), alpha=0.15)


def draw_expected(panel: Axes, x: ArrayLike, shares: list[float], trials: int, label: str) -> None:
    """A predicted share of successes, in the band that sampling error explains."""
    low, high = np.array([luck_range(trials, share) for share in shares]).T
    panel.plot(x, shares, color="black", label=label, clip_on=False)
    panel.fill_between(x, low, high, color="#e4e4e4", label="sampling error")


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
    wide, tall = width + max(1, width // 7), height + max(2, round(height * max(across, 6) / 30))
    sheet = np.full((-(-count // across) * tall, across * wide), np.nan)
    panel = figure.subplots()
    for card, title in enumerate(titles):
        top, left = (card // across + 1) * tall - height, card % across * wide
        sheet[top : top + height, left : left + width] = cards[card]
        x, y = left - 0.5 + width * np.array([0, 1, 1, 0, 0]), top - 0.5
        panel.plot(
            x, y + height * np.array([0, 0, 1, 1, 0]), color="#bbbbbb", lw=0.8, clip_on=False
        )
        panel.text(x[0] + width / 2, y - height / 30, title, ha="center", va="bottom")
    panel.imshow(sheet, **{"cmap": "Greys", "vmin": 0, "vmax": 1, "interpolation": "none", **style})
    panel.set_axis_off()
