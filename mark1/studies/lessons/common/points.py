"""Cards of a few numbers, such as the four of a logic gate, and how they are drawn as points."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mark1.array import Array
from mark1.cards import Deck
from mark1.runs.effects import Use
from mark1.studies.lessons.common.charts import BLUE, ORANGE

ON_POINTS = Use(trains=True, pictures=False, classes=2)
_RESPONSE = ("gain_spread", "dark_level", "saturation", "dead", "threshold", "signals")
POINTS_FIXED = {
    "its cards are a few numbers each, and not pictures": ["cards.", "optics."],
    "the lesson's numbers must reach the pots as they are, or its lines would be false": [
        "units.bias_input",
        *(f"retina.{name}" for name in ("rows", "columns", *_RESPONSE)),
    ],
    "it neither measures the machine's time nor lets any pass": [
        "drift.",
        "pots.speed",
        "retina.exposure_s",
        "training.hand_s",
    ],
    "each of its units answers yes or no": ["units.code"],
}
ONE_LAYER = POINTS_FIXED | {"it is about a machine with no A-units": ["plugboard."]}

DIRECTION = np.array([1, 2]) / np.sqrt(5)
"""At right angles to the line that divides `split_points`."""

Truth = tuple[int, ...]
"""Whether a gate's lamp should light, for each row of `SWITCHES`."""

SWITCHES = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float64)
GATES: dict[str, Truth] = {
    "AND": (0, 0, 0, 1),
    "OR": (0, 1, 1, 1),
    "NAND": (1, 1, 1, 0),
    "NOT A": (1, 1, 0, 0),
    "XOR": (0, 1, 1, 0),
    "XNOR": (1, 0, 0, 1),
}
GATE_VIEW = -0.5, 1.5
GATE_KEY = "A filled orange dot should light the lamp, and a hollow blue one should not."


def two_classes(cards: Array, targets: Array) -> Deck:
    """A deck whose cards with a target above zero are of class +1, even if all or none are."""
    return Deck(("-1", "+1"), (targets > 0).astype(np.int64), np.array(cards, np.float64))


def split_points(count: int, margin: float, chance: np.random.Generator) -> tuple[Array, Array]:
    """Points in the square from -1 to 1, none within `margin` of a line, and the side of each."""
    points = np.empty((0, 2))
    while len(points) < count:
        drawn = chance.uniform(-1, 1, (count, 2))
        points = np.vstack([points, drawn[np.abs(drawn @ DIRECTION) >= margin]])[:count]
    return points, np.where(points @ DIRECTION > 0, 1, -1)


def with_bias(cards: Array) -> Array:
    return np.column_stack([cards, np.ones(len(cards))])


def gate_deck(truth: Truth) -> Deck:
    return two_classes(SWITCHES, np.array(truth))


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
