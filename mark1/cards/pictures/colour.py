"""Turning a picture grey without losing a colour that is as bright as its ground."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from mark1.array import Array
from mark1.cards.ink import GREY
from mark1.cards.pictures.filters import Grey, median, middle, sample

_NO_HUE = 128  # in Cb and Cr
_PALE = 200  # grey levels
_CUT_OUT = 0.9  # a picture that is opaque over more than this share has a ground of its own


class Greys(NamedTuple):
    brightness: Grey
    tones: Grey
    """The brightness, moved away from the ground's by as far as the two colours differ."""
    tint: Array = GREY


def greys(picture: Image.Image) -> Greys:
    """Of a picture in mode L, RGB or RGBA."""
    if picture.mode == "L":
        grey = np.asarray(picture)
        return Greys(grey, grey)
    if picture.mode == "RGBA":
        red, green, blue, alpha = np.ascontiguousarray(np.asarray(picture).transpose(2, 0, 1))
        if alpha.min() < 255:
            shown = np.minimum(np.minimum(red, green), blue)[alpha > alpha.max() // 2]
            pale = 0 < shown.size < _CUT_OUT * red.size and shown.min() > _PALE
            ground = Image.new("RGB", picture.size, "black" if pale else "white")
            ground.paste(picture, mask=picture)
            picture = ground
        elif np.array_equal(red, green) and np.array_equal(red, blue):
            return Greys(red, red)
    _, blueness, redness = picture.convert("YCbCr").split()
    bright = picture.convert("L")
    brightness = np.asarray(bright)
    if blueness.getextrema() == redness.getextrema() == (_NO_HUE, _NO_HUE):
        return Greys(brightness, brightness)
    # In a shadow the ground's colour fades with its brightness.
    light = np.minimum((np.arange(256) + 1) / (median(brightness) + 1), 1)
    apart = ImageChops.lighter(
        _from_ground(blueness, bright, light), _from_ground(redness, bright, light)
    )
    darker = np.asarray(ImageChops.subtract(bright, apart))
    paler = np.asarray(ImageChops.add(bright, apart))
    hues = [sample(np.asarray(hue)).mean() for hue in (blueness, redness)]
    return Greys(brightness, max(darker, paler, key=_detail), np.subtract(hues, _NO_HUE))


def _from_ground(hue: Image.Image, bright: Image.Image, light: Array) -> Image.Image:
    usual = _NO_HUE + light * (median(np.asarray(hue)) - _NO_HUE)
    return ImageChops.difference(hue, bright.point(usual.astype(int).tolist()))


def _detail(grey: Grey) -> float:
    return float(np.square(np.diff(sample(middle(grey)).astype(np.float32))).sum())
