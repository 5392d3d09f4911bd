"""A deck as Jupyter shows it: each class with its count and its first cards."""

import base64
import io
from collections.abc import Sequence
from html import escape

import numpy as np
from PIL import Image, ImageOps

from mark1.array import Array
from mark1.cards.ink import INK_SIDE, Ink

_CLASSES_SHOWN = 40
_CARDS_SHOWN = 10


def deck_html(
    caption: str, labels: Sequence[str], classes: Array, cards: Sequence[Ink] | Array
) -> str:
    """A table that needs no file or script beside it."""
    rows = []
    for index, label in enumerate(labels[:_CLASSES_SHOWN]):
        members = np.flatnonzero(classes == index)
        if not len(members):
            shown = ""
        elif isinstance(cards, np.ndarray):
            first = cards[members[0]]
            shown = ", ".join(f"{value:g}" for value in first[:_CARDS_SHOWN])
            if len(first) > _CARDS_SHOWN:
                shown += ", …"
        else:
            shown = _strip([cards[card] for card in members[:_CARDS_SHOWN]], label)
        rows.append(f"<tr><th>{escape(label)}</th><td>{len(members):,}</td><td>{shown}</td></tr>")
    more = len(labels) - _CLASSES_SHOWN
    if more > 0:
        rows.append(f'<tr><td colspan="3">and {more:,} more classes</td></tr>')
    return (
        f"<table><caption>{escape(caption)}</caption>"
        f"<tr><th>class</th><th>cards</th><th>beginning with</th></tr>{''.join(rows)}</table>"
    )


def _strip(inks: list[Ink], label: str) -> str:
    strip = Image.new("L", (INK_SIDE * len(inks), INK_SIDE))
    for place, ink in enumerate(inks):
        if not ink.blank:
            card = ImageOps.pad(Image.fromarray(ink.close_up), (INK_SIDE - 8, INK_SIDE - 8))
            strip.paste(card, (place * INK_SIDE + 4, 4))
    file = io.BytesIO()
    ImageOps.invert(strip).save(file, "PNG")
    data = base64.b64encode(file.getvalue()).decode()
    return f'<img alt="{escape(label)}" src="data:image/png;base64,{data}">'
