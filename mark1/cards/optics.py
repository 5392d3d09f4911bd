"""The camera: it frames a card's ink and averages it over each photocell."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mark1.cards.ink import Ink
from mark1.cards.limits import check_size
from mark1.settings import Settings, setting

Framing = Literal["fit", "even", "upright", "none", "camera"]

_SAMPLES = 60
"""The least number of samples across the retina, so that no thin line falls between them."""

_ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)
_DOWNWARD = np.array([np.sin(_ANGLES), np.cos(_ANGLES)])
"""Each way that could be down, as x above y."""

_BATCH_SAMPLES = 1 << 19


class OpticsSettings(Settings):
    """How a card is thrown onto the retina."""

    framing: Framing = setting(
        "fit",
        "fit centres the drawing and scales it; even also makes it as wide as it is tall; "
        "upright also turns it to stand on a flat side; none shows the ink where it is on the "
        "card; camera shows the picture itself, with no search for ink.",
    )
    zoom: float = setting(
        0.8,
        "Width of the circle on which a framed drawing's outermost points lie.",
        "share of the retina",
        ge=0.5,
        le=2,
    )
    blur: float = setting(
        0.025, "Softness of the focus (one sigma).", "share of the retina", ge=0, le=0.5
    )


def frame(
    inks: Sequence[Ink], optics: OpticsSettings, shape: tuple[int, int]
) -> NDArray[np.float32]:
    """The ink that each photocell sees, from 0 to 1: one row per card, `shape` flattened."""
    rows, columns = shape
    check_size("The deck", len(inks), rows * columns)
    per_cell = math.ceil(_SAMPLES / min(shape))
    down, across = (_lens(cells, per_cell, optics.blur * min(shape)) for cells in shape)
    size = columns * per_cell, rows * per_cell
    framed = np.empty((len(inks), rows, columns), np.float32)
    step = max(_BATCH_SAMPLES // (size[0] * size[1]), 1)
    for start in range(0, len(inks), step):
        views = _views(inks[start : start + step], optics, size)
        framed[start : start + step] = down @ views.astype(np.float32) @ across.T
    if optics.framing == "camera":
        framed /= 255 * np.outer(down.sum(axis=1), across.sum(axis=1))
        framed.clip(0, 1, out=framed)
    else:
        # The iris opens until the strongest ink reads 1, so a fine pen counts as much as a marker.
        framed /= np.maximum(framed.max(axis=(1, 2), keepdims=True), 1e-6)
    return framed.reshape(len(inks), rows * columns)


def _lens(cells: int, per_cell: int, blur_cells: float) -> NDArray[np.float32]:
    """How much of each sample along one axis falls on each photocell."""
    samples = cells * per_cell
    # Cut off at four sigma: fainter tails would be denormal in single precision, which is slow.
    sigmas = np.arange(-samples, samples + 1) / max(blur_cells * per_cell, 1e-6)
    spread = np.where(np.abs(sigmas) < 4, np.exp(-0.5 * sigmas**2), 0)
    over_a_cell = np.convolve(spread, np.ones(per_cell), "valid").astype(np.float32)
    return over_a_cell[samples + per_cell * np.arange(cells)[:, None] - np.arange(samples)]


def _views(inks: Sequence[Ink], optics: OpticsSettings, size: tuple[int, int]) -> NDArray[np.uint8]:
    """Each card's ink as the camera frames it, sampled on a grid of `size`."""
    if optics.framing in ("none", "camera"):
        sources = [ink.whole if optics.framing == "none" else ink.scene for ink in inks]
        extents = np.array([source.shape[::-1] for source in sources])
        centres, scales = extents / 2, extents / size
        # A card keeps its proportions, but a scene is stretched over every photocell.
        if optics.framing == "none":
            scales = scales.max(axis=1, keepdims=True)
        stretches = scales[:, :, None] * np.eye(2)
    else:
        sources = [ink.close_up for ink in inks]
        outlines = np.array([ink.outline for ink in inks], np.float64)
        centres, spreads = _moments(outlines)
        forms = _proportions(spreads) if optics.framing != "fit" else np.eye(2)[None]
        # A drawing's size is how far out its outermost points lie: for a polygon, the corners.
        evened = (outlines - centres[:, None]) @ np.linalg.inv(forms)
        radii = np.linalg.norm(evened, axis=2).mean(axis=1)
        if optics.framing == "upright":
            forms = forms @ _standing(evened)
        stretches = forms * (2 * radii / (optics.zoom * min(size)))[:, None, None]
    corners = centres - stretches @ np.divide(size, 2)
    maps = np.concatenate([stretches, corners[:, :, None]], axis=2).reshape(-1, 6).tolist()

    views = np.zeros((len(inks), size[1], size[0]), np.uint8)
    for view, source, affine in zip(views, sources, maps, strict=True):
        if source.size:
            framed = Image.fromarray(source).transform(
                size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR
            )
            view[:] = np.asarray(framed)
    return views


def _standing(outlines: NDArray[np.float64]) -> NDArray[np.float64]:
    """The turn from a drawing at rest to each centred one as it is.

    A figure comes to rest on the side that is nearest to its centre.
    """
    x, y = _DOWNWARD[:, (outlines @ _DOWNWARD).max(axis=1).argmin(axis=1)]
    return np.array([[y, x], [-x, y]]).transpose(2, 0, 1)


def _moments(outlines: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The centre and covariance of the area inside each outline, summed over triangles.

    Unlike the ink's own moments, these do not move when a shape is filled or a line drawn twice.
    """
    a, b = outlines, np.roll(outlines, -1, axis=1)
    shares = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    shares = (shares / shares.sum(axis=1, keepdims=True))[..., None]
    centres = (shares * (a + b)).sum(axis=1) / 3
    squares = sum((shares * corner).mT @ corner for corner in (a, b, a + b)) / 12
    return centres, squares - centres[:, :, None] * centres[:, None, :]


def _proportions(spreads: NDArray[np.float64]) -> NDArray[np.float64]:
    """The stretch, with no turn, from a drawing as wide as it is tall to each one as it is."""
    variances, axes = np.linalg.eigh(spreads)
    # Beyond 1 to 12 a drawing is a single stroke, and evening it would show only the pen.
    lengths = np.sqrt(np.maximum(variances, variances[:, 1:] / 12**2))
    return (axes * lengths[:, None, :]) @ axes.mT
