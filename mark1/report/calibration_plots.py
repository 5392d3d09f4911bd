"""A fitted part, drawn over the readings that it was fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.hardware.curves import follow
from mark1.report.figures import COLOURS, Plot, plot

_DEVICES_SHOWN = 6
_DOTS_SHOWN = 5000


class FittedLog(NamedTuple):
    """One device's log."""

    name: str
    causes: Array
    readings: Array
    fitted: Array


def calibration_plot(
    pulses: Sequence[FittedLog],
    drift: Sequence[FittedLog],
    tables: Sequence[Array],
    scale: tuple[float, float],
    headings: Sequence[tuple[str, str]],
) -> Plot:
    """`tables` are the steps on a travel from -1 to 1, and `scale` turns that into readings.

    `headings` are those of each log's causes and readings.
    """
    reading = headings[0][1]

    def draw(figure: Figure) -> None:
        panels = figure.subplot_mosaic([["log", "log"], ["steps", "drift" if drift else "misses"]])
        counted = [each._replace(causes=np.cumsum(each.causes != 0)) for each in pulses]
        _draw_fit(panels["log"], counted, "The readings and the fit", "pulses so far", reading)
        _draw_steps(panels["steps"], tables, scale, reading)
        if drift:
            _draw_fit(panels["drift"], drift, "Left alone", *headings[1])
            times = np.concatenate([each.causes for each in drift])
            first = times[times > 0].min()
            if np.median(times) < times.max() / 5:
                panels["drift"].set_xscale("symlog", linthresh=10 ** np.floor(np.log10(first)))
                panels["drift"].xaxis.set_major_formatter("{x:g}")
                panels["drift"].set_xlim(0.8 * times.min(), 1.3 * times.max())
        else:
            misses = [
                each._replace(readings=each.readings - each.fitted, fitted=0 * each.fitted)
                for each in counted
            ]
            _draw_fit(
                panels["misses"], misses, "What the fit leaves over", "pulses so far", reading
            )
        if len(pulses) > 1:
            panels["log"].legend(title="device", loc="upper left", bbox_to_anchor=(1, 1))

    return plot("calibration", "Dots are readings, and lines are the fit.", draw, (8, 6))


def _draw_steps(
    panel: Axes, tables: Sequence[Array], scale: tuple[float, float], reading: str
) -> None:
    (middle, half), places = scale, np.linspace(-0.99, 0.99, 200)
    ends = [
        [follow(tables[0], tables[1], 1.0, place, pulse) for place in places] for pulse in (1, -1)
    ]
    moves = abs(half * (np.clip(ends, -1, 1) - places))
    panel.plot(middle + half * places, moves[0], label="positive pulse")
    panel.plot(middle + half * places, moves[1], "--", label="negative pulse")
    panel.set(title="What one pulse does", xlabel=f"{reading} before it", ylabel="size of the move")
    if moves.max() > 10 * np.quantile(moves, 0.45):  # a jump would flatten all else
        panel.set(yscale="log", ylim=(moves.max() / 1000, 4 * moves.max()))
        panel.yaxis.set_major_formatter("{x:g}")
    else:
        panel.set_ylim(0, 1.3 * moves.max())
    panel.legend(ncols=2, loc="upper center")


def _draw_fit(
    panel: Axes, devices: Sequence[FittedLog], title: str, cause: str, reading: str
) -> None:
    shown = devices[:_DEVICES_SHOWN]
    for (name, causes, readings, fitted), colour in zip(shown, COLOURS, strict=False):
        some = slice(None, None, 1 + len(causes) * len(shown) // _DOTS_SHOWN)
        size = 5 if len(causes) < 200 else 2
        panel.plot(causes[some], readings[some], ".", color=colour, markersize=size, alpha=0.35)
        line = colour if len(shown) > 1 else "black"
        panel.plot(causes, fitted, color=line, label=name[:16].lstrip("_"), lw=1.3, zorder=3)
    if len(shown) < len(devices):
        title += f": {len(shown)} of {len(devices)} devices"
    panel.set(title=title, xlabel=cause, ylabel=reading)
