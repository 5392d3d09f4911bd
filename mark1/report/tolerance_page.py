"""The page of a tolerance study: its conclusion, the limits, and each flaw's curves."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mark1.report.figures import COLOURS, plot
from mark1.report.pages import render
from mark1.report.tables import as_csv
from mark1.report.tolerance_data import Limit, Tolerance

_COLOURS = {"during": COLOURS[0], "after": COLOURS[1]}
_DROPS_SHOWN = 5
_COLUMNS = ("setting", "when", "value", "low", "high", "present", "worst", "wait_s")
_MORE = ("machine_seconds", "sound_machine_seconds", "part", "name", "unit", "cheap", "verdict")


def tolerance_files(study: Tolerance) -> Iterator[tuple[str, bytes]]:
    """The limits and the curves as CSV, a plot for each part as PNG and SVG, and the page."""
    limits, columns = study.found, (*_COLUMNS, *_MORE)
    rows = ([getattr(each, name) for name in columns] for each in limits)
    yield "limits.csv", as_csv(columns, rows)
    points = ([each.setting, each.when, *vars(p).values()] for each in limits for p in each.curve)
    yield "curves.csv", as_csv(["setting", "when", *vars(limits[0].curve[0])], points)

    parts: dict[str, list[Mapping[str, Limit]]] = {}
    for pair in study.by_flaw().values():
        parts.setdefault(next(iter(pair.values())).part, []).append(pair)
    plots = []
    for part, flaws in parts.items():
        size = (4.4, 0.5 + 1.4 * len(flaws))  # narrow enough to read on a phone
        plots.append(plot(part, part.capitalize(), partial(_draw, flaws, study), size))
        yield from plots[-1].files().items()
    yield "tolerance.html", render("tolerance.html", study=study, plots=plots).encode()


def _draw(flaws: Sequence[Mapping[str, Limit]], study: Tolerance, figure: Figure) -> None:
    """A row for each flaw: the accuracy that it costs, and beside that the time."""
    rows = figure.subplots(len(flaws), 1 if study.given else 2, squeeze=False)
    for pair, spaces in zip(flaws, rows, strict=True):
        limit = next(iter(pair.values()))
        ticks = [limit.curve[0].value, _last_in_view(pair, study.drop)]
        for space in spaces:
            space.set(xscale="log", xlim=ticks)
            space.set_xticks(ticks, map(limit.amount, ticks))
            space.minorticks_off()
            for label, side in zip(space.get_xticklabels(), ("left", "right"), strict=True):
                label.set(horizontalalignment=side)
        spaces[0].set_title(f"{limit.part.capitalize()}: {limit.name}", loc="left", size=10)
        _losses(spaces[0], pair, study)
        if "during" in pair:
            _times(spaces[1], pair["during"])
        elif not study.given:
            spaces[1].set_axis_off()


def _last_in_view(pair: Mapping[str, Limit], drop: float) -> float:
    """The mildest value beyond which every curve has left the top of its panel."""
    ends = [
        next((p.value for p in limit.curve[1:] if p.loss > _DROPS_SHOWN * drop), limit.worst)
        for limit in pair.values()
    ]
    return max(ends) if next(iter(pair.values())).rising else min(ends)


def _losses(space: Axes, pair: Mapping[str, Limit], study: Tolerance) -> None:
    allowed = 100 * study.drop
    for when, limit in pair.items():
        values = np.array([point.value for point in limit.curve])
        loss, half = 100 * np.array([(point.loss, point.half_interval) for point in limit.curve]).T
        full = np.array([point.seeds == study.seeds for point in limit.curve])
        space.plot(values, loss, ".-", color=_COLOURS[when], linewidth=1, markersize=4)
        space.vlines(values[full], (loss - half)[full], (loss + half)[full], _COLOURS[when], lw=1)
        if limit.value and not limit.mildest_fails:
            space.plot(limit.value, allowed, "D", color=_COLOURS[when], markeredgecolor="black")
    space.axhline(allowed, color="grey", linestyle="--", linewidth=1)
    space.set(ylim=(-allowed, min(100, _DROPS_SHOWN * allowed)), ylabel="points lost")


def _times(space: Axes, limit: Limit) -> None:
    seconds = np.array([point.machine_seconds for point in limit.curve], float)
    slowing = seconds / (limit.sound_machine_seconds or math.nan)
    space.plot([point.value for point in limit.curve], slowing, ".-", linewidth=1, markersize=4)
    space.axhline(1, color="grey", linestyle=":", linewidth=1)
    space.set(ylim=(0, 1.1 * np.nanmax([4, *slowing])), ylabel="times as long")
