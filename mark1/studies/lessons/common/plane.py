"""Drawing cards of two numbers as points, with the line that the pots make."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mark1.array import Array
from mark1.studies.lessons.common.charts import BLUE, ORANGE

GATE_VIEW = -0.5, 1.5
GATE_KEY = "A filled orange dot should light the lamp, and a hollow blue one should not."


def grid(view: tuple[float, float], across: int) -> Array:
    """Points all over a square, row by row."""
    x, y = np.meshgrid(*[np.linspace(*view, across)] * 2)
    return np.column_stack([x.ravel(), y.ravel()])


def bare(panel: Axes, title: str, low: float = -1, high: float = 1) -> None:
    """A square of the plane, with no axes."""
    panel.set(xlim=(low, high), ylim=(low, high), xticks=[], yticks=[], title=title, frame_on=False)


def draw_points(panel: Axes, points: Array, targets: Array, size: float = 12) -> None:
    """Filled orange for +1 and hollow blue for -1, which a black-and-white print keeps apart."""
    for chosen, face, edge in ((targets > 0, ORANGE, ORANGE), (targets <= 0, "white", BLUE)):
        x, y = points[chosen].T
        panel.scatter(x, y, size, face, edgecolors=edge, linewidths=size**0.5 / 6 + 0.4, zorder=3)
    panel.set_aspect("equal")


def draw_gate(panel: Axes, truth: Sequence[int], title: str, size: float = 110) -> None:
    """`truth` says whether the lamp should light at 00, 01, 10 and 11."""
    panel.set(xlim=GATE_VIEW, ylim=GATE_VIEW, xticks=[0, 1], yticks=[0, 1], title=title, xlabel="A")
    panel.set_ylabel("B", rotation=0)
    panel.xaxis.labelpad = panel.yaxis.labelpad = -8
    draw_points(panel, np.array([*np.ndindex(2, 2)]), np.array(truth), size)


def draw_boundary(panel: Axes, weights: Array, shade: bool = False, **style: Any) -> None:
    """The line on which the sum is zero, across the panel's present limits."""
    x, y = np.meshgrid(panel.get_xlim(), panel.get_ylim())
    panel.set_autoscale_on(False)
    if shade:
        _tint(panel, x, y, weights[0] * x + weights[1] * y + weights[2])
    if length := weights[:2] @ weights[:2]:
        foot = -weights[2] * weights[:2] / length
        along = foot[0] - weights[1], foot[1] + weights[0]
        panel.axline(tuple(foot), along, **{"color": "black", "zorder": 4, **style})


def draw_answers(panel: Axes, points: Array, sums: Array) -> None:
    """The answers of a learner whose boundary may bend, from its sums on a `grid`."""
    across = round(len(points) ** 0.5)
    x, y, sums = (values.reshape(across, across) for values in (*points.T, sums))
    _tint(panel, x, y, sums)
    panel.contour(x, y, sums, [0], colors="black", zorder=4)


def _tint(panel: Axes, x: Array, y: Array, sums: Array) -> None:
    """Orange where the sum is above zero, and blue elsewhere."""
    beyond = np.abs(sums).max() + 1
    panel.contourf(x, y, sums, [-beyond, 0, beyond], colors=(BLUE, ORANGE), alpha=0.16)
