"""A picture from a pupil: refused unless it is small, and then cut down to what the optics use."""

import io

from PIL import Image

from mark1.cards import read_ink
from mark1.console.examples import Picture
from mark1.console.pupils.limits import LARGEST_PICTURE, LONGEST_SIDE
from mark1.errors import InputError


def small_picture(content: bytes, name: str) -> Picture:
    try:
        picture = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
        if fits := len(content) <= LARGEST_PICTURE and max(picture.size) <= LONGEST_SIDE:
            picture.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{name:.60} cannot be read as a picture. Try another.") from error
    if not fits:
        raise InputError(
            f"{name:.60} is larger than the limit of {LARGEST_PICTURE // 1000} kB and "
            f"{LONGEST_SIDE} pixels a side. Try another."
        )
    return Picture.cut_down_to(read_ink(picture))
