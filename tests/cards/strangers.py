"""A clean drawing as it might stand in someone else's collection of shapes.

Each kind takes a dark drawing on white and a generator, and no two calls give the same picture.
"""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage

from tests.cards.disguises import PENS, coloured, cropped, filled, saved


def exact(label, rng):
    """A figure as a program draws it, at any angle."""
    corners = {"triangle": 3, "square": 4, "circle": 90}[label]
    picture = Image.new("L", (280, 280), 255)
    ImageDraw.Draw(picture).regular_polygon(
        (140, 140, 130), corners, rng.uniform(0, 360), None, 0, int(rng.integers(4, 14))
    )
    return picture.reduce(2)


def placed(clean, rng, side, width=(0.3, 0.9), margin=0.03):
    """Somewhere on a white card, and at some size."""
    figure = ImageOps.contain(cropped(clean), (round(side * rng.uniform(*width)),) * 2)
    card, spare = Image.new("L", (side, side), 255), round(side * margin)
    card.paste(figure, [rng.integers(spare, max(side - n - spare, spare) + 1) for n in figure.size])
    return card


def with_pen(clean, share):
    """Gone over with a pen that is wider by this share of the picture."""
    dark = np.pad(np.asarray(clean.resize((140, 140), Image.Resampling.BICUBIC)) < 150, 20)
    return Image.fromarray(255 * np.uint8(ndimage.distance_transform_edt(~dark) > 70 * share))


def roughened(picture, rng, pixels):
    """In black and white, with edges that stray by about so many pixels."""
    grey = np.asarray(picture)
    shifts = ndimage.gaussian_filter(rng.standard_normal((2, *grey.shape)), (0, 2, 2))
    places = np.indices(grey.shape) + shifts * pixels / shifts.std()
    moved = ndimage.map_coordinates(grey, places, order=1, mode="nearest")
    return Image.fromarray(255 * np.uint8(moved > 150))


def maybe_filled(clean, rng, share=0.5):
    return filled(clean) if rng.random() < share else clean


def maybe_jpeg(picture, rng):
    if rng.random() < 0.6:
        return picture
    return Image.open(io.BytesIO(saved(picture, "JPEG", quality=int(rng.integers(70, 95)))))


def in_colours(clean, rng):
    ink = ground = np.zeros(3)
    while np.abs(ink - ground).max() < 40:
        ink, ground = rng.integers(256, size=(2, 3))
    card = placed(maybe_filled(clean, rng, 0.7), rng, rng.choice([64, 128, 200]), (0.25, 0.94))
    return maybe_jpeg(coloured(card, tuple(ink), tuple(ground)), rng)


def pale_on_black(clean, rng):
    card = placed(maybe_filled(clean, rng), rng, rng.choice([48, 64, 128]), (0.3, 1), margin=0)
    return maybe_jpeg(coloured(card, (int(rng.integers(90, 256)),) * 3, "black"), rng)


def thick_penned(clean, rng):
    card = placed(with_pen(clean, rng.uniform(0.03, 0.16)), rng, rng.choice([50, 100]), (0.35, 0.9))
    return roughened(card, rng, rng.uniform(0, 0.6))


def tiny(clean, rng):
    card = placed(with_pen(clean, rng.uniform(0, 0.06)), rng, 28, (0.5, 0.94))
    return ImageOps.invert(card) if rng.random() < 0.5 else card


def uneven_pen(clean, rng):
    card = np.asarray(placed(clean, rng, 160, (0.5, 0.9)))
    y, x = np.indices(card.shape) - 80
    angle = rng.uniform(0, 2 * np.pi)
    beyond = np.tanh((x * np.cos(angle) + y * np.sin(angle)) / rng.choice([1, 30]))
    pressure = np.interp(beyond, (-1, 1), (rng.uniform(0.2, 0.5), 1))
    return maybe_jpeg(Image.fromarray(np.uint8(255 - (255 - card) * pressure)), rng)


def bordered(clean, rng):
    side = rng.choice([64, 128, 224])
    card = placed(maybe_filled(clean, rng), rng, side, (0.3, 0.95), margin=rng.choice([0, 0.04]))
    tone = int(rng.choice([0, 0, 100, 190]))
    card = ImageOps.expand(card, max(round(side * rng.uniform(0, 0.05)), 1), tone)
    card = ImageOps.expand(card, round(side * rng.choice([0, 0, 0.02, 0.08])), 255)
    return maybe_jpeg(ImageOps.invert(card) if rng.random() < 0.3 else card, rng)


def webcam_crop(clean, rng):
    """Thresholded, with specks, and with streaks and blots along its edges."""
    side = rng.choice([64, 100, 200])
    figure = maybe_filled(with_pen(clean, rng.uniform(0, 0.04)), rng, 0.3)
    card = placed(figure, rng, side, (0.45, 0.88), margin=0.06)
    for _ in range(4):
        draw, (start, stop) = ImageDraw.Draw(card), np.sort(rng.uniform(-0.3, 1.3, 2)) * side
        depths, kind = rng.uniform(0, 0.06, 2) * side, rng.integers(5)
        if kind == 0:
            draw.polygon([(start, 0), (start, depths[0]), (stop, depths[1]), (stop, 0)], 0)
        elif kind == 1:
            draw.line([(start, depths[0]), (stop, depths[1])], 0, max(side // 60, 1))
        elif kind == 2:
            draw.circle((start, 0), 2.5 * depths[0], 0)
        for spot in rng.uniform(0, side, (rng.integers(4), 2)):
            draw.circle(tuple(spot), side / 120, 0)
        card = card.transpose(Image.Transpose.ROTATE_90)
    card = roughened(card.filter(ImageFilter.BoxBlur(0.5)), rng, side * rng.uniform(0.002, 0.008))
    return maybe_jpeg(ImageOps.invert(card) if rng.random() < 0.3 else card, rng)


def _snapped(pixels, rng):
    """With a camera's grain."""
    grain = rng.normal(0, rng.uniform(0.5, 4), (*pixels.shape[:2], 1))
    return maybe_jpeg(Image.fromarray(np.uint8((pixels + grain).clip(0, 255))), rng)


def _inked(paper, clean, rng, fading):
    """Written on the paper with a pen whose pressure varies."""
    ink = 1 - np.asarray(clean)[..., None] / 255
    y, x, _ = np.indices(ink.shape) / max(ink.shape)
    waves = rng.uniform(-25, 25, 2)
    ink *= 1 - rng.uniform(0, fading) * (1 + np.sin(x * waves[0] + y * waves[1])) / 2
    return paper * (1 - ink) + np.array(PENS[rng.integers(len(PENS))]) * ink


def cropped_photo(clean, rng):
    """Cut out of a photo, with little or no margin."""
    side = rng.choice([100, 170, 300])
    figure = ImageOps.contain(cropped(clean), (side, side), Image.Resampling.BICUBIC)
    card = ImageOps.expand(figure, tuple(rng.integers(side // 20, size=4).tolist()), 255)
    return _snapped(_inked(rng.uniform(170, 252), card, rng, 0.8), rng)


def close_squares(clean, rng):
    """On squared or ruled paper, from so near that only a few of its lines show."""
    side = rng.choice([80, 110, 200, 400])
    y, x = np.indices((side, side)) / side
    tilt, gap, width = rng.normal(0, 0.04), rng.uniform(0.15, 0.5), rng.uniform(0.004, 0.012)
    ways = [y + tilt * x, x - tilt * y][: rng.choice([1, 2, 2])]
    distance = np.min([abs((way + rng.random()) % gap - gap / 2) for way in ways], axis=0)
    lines = np.exp(-((distance / width) ** 2))[..., None] * rng.uniform(0.4, 1)
    paper = rng.uniform(170, 245) * (1 - lines * [(0.35, 0.3, 0.1), (0.3,) * 3][rng.integers(2)])
    return _snapped(_inked(paper, placed(clean, rng, side, (0.35, 0.8)), rng, 0.5), rng)


STRANGERS = {
    "coloured": in_colours,
    "pale on black": pale_on_black,
    "thick pen": thick_penned,
    "28 pixels": tiny,
    "uneven pen": uneven_pen,
    "border": bordered,
    "webcam crop": webcam_crop,
    "cropped photo": cropped_photo,
    "close squares": close_squares,
}
