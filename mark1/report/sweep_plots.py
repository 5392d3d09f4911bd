"""Curves and heat maps of one figure over a sweep's settings, with its spread over the seeds."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.config import units
from mark1.report.figures import Plot, plot
from mark1.report.intervals import half_interval

_MOST_PANELS = 12
_MOST_LINES = 8
_MOST_TICKS = 12
_WIDE = 20
"""Values that span a larger factor than this, in growing steps, go on a logarithmic scale."""


class _Grid:
    """A figure's values by axis: the first runs across, the second down, the rest by panel."""

    def __init__(
        self, rows: Sequence[Mapping[str, Any]], figure: str, name: str, axes: Sequence[str]
    ) -> None:
        self.name, self.axes = name, list(axes) or ["seed"]
        self.numbers = [{str(row[a]): _number(row, a) for row in rows} for a in self.axes]
        self.values = [sorted(numbers, key=numbers.__getitem__) for numbers in self.numbers]
        groups: dict[tuple[str, ...], list[float]] = {}
        for row in rows:
            groups.setdefault(tuple(str(row[axis]) for axis in self.axes), []).append(row[figure])
        self.stats = {k: (np.mean(v), half_interval(np.array(v))) for k, v in groups.items()}
        self.top = 100 if figure == "accuracy" else np.inf
        self.all_panels = math.prod(map(len, self.values[2:]))
        self.panels = list(itertools.islice(itertools.product(*self.values[2:]), _MOST_PANELS))
        self.across = min(3, len(self.panels))
        self.down = math.ceil(len(self.panels) / self.across)

    def table(self, panel: tuple[str, ...]) -> Any:
        """The means and their half intervals: each by second axis and by first."""
        lines = [(value,) for value in self.values[1]] if len(self.axes) > 1 else [()]
        cells = [
            [self.stats.get((x, *line, *panel), (np.nan,) * 2) for x in self.values[0]]
            for line in lines
        ]
        return np.moveaxis(np.array(cells, float), 2, 0)

    def lay_out(self, figure: Figure) -> list[tuple[Axes, Any]]:
        spaces = figure.subplots(self.down, self.across, sharey=True, squeeze=False).ravel()
        for space, panel in zip(spaces, self.panels, strict=False):
            names = zip(self.axes[2:], panel, strict=True)
            space.set(xlabel=_label(self.axes[0]), title="\n".join(f"{a} = {v}" for a, v in names))
        for space in spaces[len(self.panels) :]:
            space.set_axis_off()
        return [(s, self.table(panel)) for s, panel in zip(spaces, self.panels, strict=False)]

    def name_across(self, space: Axes, places: Array) -> None:
        slanted = sum(map(len, self.values[0][:_MOST_TICKS])) * self.across > 60
        ticks = _ticks(places, self.values[0], _MOST_TICKS // self.across)
        space.set_xticks(*ticks, rotation=45 if slanted else 0)

    def draw_curves(self, figure: Figure) -> None:
        numbers = np.array([self.numbers[0][value] for value in self.values[0]])
        joined = np.isfinite(numbers)  # no line leads to `off`, or between words
        places, log = _places(numbers[joined], words=len(numbers) - joined.sum())
        for space, (means, halves) in self.lay_out(figure):
            self.name_across(space, places)
            space.set_xlabel(_label(self.axes[0]) + (", log scale" if log else ""))
            for line, (mean, half) in enumerate(zip(means, halves, strict=True)):
                name = self.values[1][line] if len(self.axes) > 1 else None
                aside = 0 if joined.any() else 0.012 * (line - (len(means) - 1) / 2)
                bars = np.minimum(half, mean), np.clip(self.top - mean, 0, half)
                style = {"color": f"C{line}", "markersize": 4, "capsize": 2, "label": name}
                space.errorbar(places + aside, mean, bars, fmt="o", **style)  # type: ignore[arg-type]
                space.plot(places[joined], mean[joined], color=f"C{line}")
            space.grid(axis="y", alpha=0.3)
        for space in figure.axes[:: self.across]:
            space.set_ylabel(self.name)
        if len(self.axes) > 1:
            lines = figure.axes[0].get_legend_handles_labels()
            figure.legend(*lines, title=_label(self.axes[1]), loc="outside right upper")

    def draw_heat_maps(self, figure: Figure) -> None:
        means = [stats[0] for stats in self.stats.values()]
        low, high = float(min(means)), float(max(means))
        digits = 0 if high > 100 else 1 if high > 10 else 2
        for space, (mean, half) in self.lay_out(figure):
            image = space.imshow(mean, cmap="viridis", vmin=low, vmax=high, aspect="auto")
            self.name_across(space, np.arange(mean.shape[1]))
            space.set_yticks(*_ticks(np.arange(len(mean)), self.values[1], _MOST_TICKS))
            if mean.shape[1] * self.across <= 15 and len(mean) <= 8:
                for row, column in np.argwhere(np.isfinite(mean)):
                    text = f"{mean[row, column]:,.{digits}f}\n±{half[row, column]:,.{digits}f}"
                    ink = "black" if mean[row, column] > (low + high) / 2 else "white"
                    space.text(column, row, text, ha="center", va="center", size=8, color=ink)
        figure.axes[0].set_ylabel(_label(self.axes[1]))
        figure.colorbar(image, ax=figure.axes, label=self.name)


def sweep_plots(
    rows: Sequence[Mapping[str, Any]], figure: str, name: str, axes: Sequence[str]
) -> list[Plot]:
    """Curves of `figure` if they can be told apart, and heat maps if there are two axes or more."""
    grid, plots = _Grid(rows, figure, name, axes), []
    size = (8, 0.6 + 2.6 * grid.down)
    caption = "The mean over the seeds, with its 95% confidence interval."
    if not axes or len(rows) == len(grid.stats):
        caption = "Each figure is that of one run, so it has no confidence interval."
    if grid.all_panels > _MOST_PANELS:
        caption += f" These are the first {_MOST_PANELS} of {grid.all_panels} panels."
    if len(axes) < 2 or len(grid.values[1]) <= _MOST_LINES:
        plots.append(plot(figure, caption, grid.draw_curves, size))
    if len(axes) > 1:
        plots.append(plot(f"{figure}-map", caption, grid.draw_heat_maps, size))
    return plots


def _number(row: Mapping[str, Any], axis: str) -> float:
    """Words come last. Drawn cards' classes may look like numbers, and are words all the same."""
    try:
        number = float(row["after_seconds" if axis == "after" else axis])
    except ValueError:
        return math.inf
    return math.inf if axis == "cards.classes" else number


def _label(axis: str) -> str:
    unit = units().get(axis)
    return "time left alone" if axis == "after" else f"{axis} ({unit})" if unit else axis


def _places(numbers: Array, words: int) -> tuple[Array, bool]:
    """Rising numbers at their true distances and then the words, and whether that is by logarithms.

    On a logarithmic scale, zero stands apart on the left.
    """
    positive, steps = numbers[numbers > 0], np.diff(numbers)
    wide = len(numbers) > 2 and numbers[0] >= 0 and positive[-1] > _WIDE * positive[0]
    log = bool(wide and steps.max() > 2 * steps.min())
    along = np.log(np.maximum(numbers, positive[0] / 3)) if log else numbers
    width = np.ptp(along) if len(along) > 1 else 1
    return np.append(along, max(along, default=0) + width / 4 * np.arange(1, words + 1)), log


def _ticks(places: Array, names: Sequence[str], most: int) -> tuple[Array, list[str]]:
    """As many as stand far enough apart."""
    named = [0]
    for at in range(1, len(places)):
        if places[at] - places[named[-1]] >= 0.99 * np.ptp(places) / (most + 2):
            named.append(at)
    return places[named], [names[at] for at in named]
