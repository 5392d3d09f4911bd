"""The pupils' own classes, and the pictures collected for each. A change makes a new value."""

import hashlib
import io
import re
import string
import unicodedata
import uuid
import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from mark1.array import Array
from mark1.cards import Deck, Ink, read_ink
from mark1.errors import InputError
from mark1.rig.eye import as_card
from mark1.runs.record import read_arrays

MOST_CLASSES = 10
MOST_EXAMPLES = 1000
LONGEST_NAME = 24
LARGEST_PICTURE = 20_000_000
"""In bytes, like `MOST_BYTES`, which is for all the examples together."""
MOST_BYTES = 400_000_000
_CELLS = b"mark1 cells"
_JPEG_START = b"\xff\xd8"
_INK_CHUNK, _FIRST_CHUNK = b"inKS", slice(37, 41)
"""A PNG chunk of our own, and the place in the file where its name then stands."""
_inks_in_use: WeakValueDictionary[str, Ink] = WeakValueDictionary()


def key_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


@dataclass(frozen=True)
class Picture:
    """A file as it came, so that it can be saved as it came."""

    key: str
    content: bytes = field(compare=False, repr=False)
    fresh_ink: Ink | None = field(default=None, compare=False, repr=False)
    """What it was made from, which spares unpacking it."""
    name: str = field(default="The picture", compare=False)
    """What to call it in a message."""

    @classmethod
    def read(cls, content: bytes, name: str) -> "Picture":
        if len(content) > LARGEST_PICTURE:
            raise InputError(
                f"{name} is larger than the limit of {LARGEST_PICTURE // 10**6} MB. "
                "Save it smaller."
            )
        picture = cls(key_of(content), content, name=name)
        _ = picture.ink  # What is no picture is refused now.
        return picture

    @classmethod
    def of(cls, ink: Ink) -> "Picture":
        ImageOps.invert(Image.fromarray(ink.whole)).save(png := io.BytesIO(), "PNG")
        return cls.read(png.getvalue(), "The card")

    @classmethod
    def of_cells(cls, inputs: Array) -> "Picture":
        """A rig's photocells or switches. The file says so, or ink would be sought in it."""
        cells = "".join(str(int(on)) for on in inputs)
        (note := PngInfo()).add_text(_CELLS.decode(), f"{cells}.")
        picture = ImageOps.invert(Image.fromarray(as_card(inputs).whole))
        picture.save(png := io.BytesIO(), "PNG", pnginfo=note)
        return cls.read(png.getvalue(), "The rig's card")

    @classmethod
    def cut_down_to(cls, ink: Ink) -> "Picture":
        """Only what the optics use. The ink goes with it, as it could not be found again."""
        np.savez(arrays := io.BytesIO(), **asdict(ink))
        (note := PngInfo()).add(_INK_CHUNK, zlib.compress(arrays.getvalue(), 1))
        Image.fromarray(~ink.scene).save(png := io.BytesIO(), "PNG", pnginfo=note)
        return cls(key_of(png.getvalue()), png.getvalue(), ink)

    @property
    def ink(self) -> Ink:
        """Ink that came with the picture is quickly unpacked, so it is not held beyond its use."""
        if self.content[_FIRST_CHUNK] != _INK_CHUNK:
            return self._found_ink
        if not (ink := self.fresh_ink or _inks_in_use.get(self.key)):
            arrays = zlib.decompressobj().decompress(self.content[_FIRST_CHUNK.stop :], 10**6)
            ink = _inks_in_use[self.key] = Ink(**read_arrays(arrays))
        return ink

    @cached_property
    def _found_ink(self) -> Ink:
        if cells := re.search(_CELLS + rb"\0([01]+)\.", self.content[:100]):
            return as_card(np.frombuffer(cells[1], np.uint8) - ord("0"))
        file = io.BytesIO(self.content)
        file.name = self.name
        return read_ink(file)

    @property
    def suffix(self) -> str:
        if self.content.startswith(_JPEG_START):
            return ".jpeg"  # Pillow would call a phone's an MPO, or refuse it for its size.
        _ = self.ink  # Reading it has taught Pillow the formats of phones.
        return "." + str(Image.open(io.BytesIO(self.content)).format).lower()


@dataclass(frozen=True)
class ExampleClass:
    name: str
    pictures: tuple[Picture, ...] = ()
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    """Pages and machines know a class by this, so that a new name disturbs neither."""


@dataclass(frozen=True)
class Examples:
    classes: tuple[ExampleClass, ...]

    @classmethod
    def named(cls, names: Iterable[str]) -> "Examples":
        return cls(tuple(map(ExampleClass, names)))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.classes)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(each.id for each in self.classes)

    @property
    def pictures(self) -> list[Picture]:
        return [picture for each in self.classes for picture in each.pictures]

    def deck(self) -> Deck | None:
        names = [each.name for each in self.classes for _ in each.pictures]
        return Deck.from_inks([each.ink for each in self.pictures], names) if names else None

    def by_id(self, class_id: str) -> ExampleClass:
        if class_id not in self.ids:
            raise InputError("That class is not here any more. Press Undo to bring it back.")
        return self.classes[self.ids.index(class_id)]

    def class_of(self, picture: Picture) -> ExampleClass | None:
        return next((each for each in self.classes if picture in each.pictures), None)

    def with_picture(self, class_id: str, picture: Picture) -> "Examples":
        """The picture leaves any other class: it can have one right answer only."""
        if picture in self.by_id(class_id).pictures:
            return self
        rest = self.without_pictures([picture.key])
        pictures = [*rest.pictures, picture]
        if len(pictures) > MOST_EXAMPLES or sum(len(p.content) for p in pictures) > MOST_BYTES:
            raise InputError(
                f"The console holds up to {MOST_EXAMPLES:,} examples, of "
                f"{MOST_BYTES // 10**6} MB in all. Take some out first."
            )
        chosen = rest.by_id(class_id)
        return rest._with(replace(chosen, pictures=(*chosen.pictures, picture)))

    def without_pictures(self, keys: Iterable[str]) -> "Examples":
        gone = set(keys)
        return Examples(
            tuple(
                replace(each, pictures=tuple(p for p in each.pictures if p.key not in gone))
                for each in self.classes
            )
        )

    def with_new_class(self) -> "Examples":
        if len(self.classes) >= MOST_CLASSES:
            raise InputError(f"There can be {MOST_CLASSES} classes at most. Remove one first.")
        taken = [name.upper() for name in self.labels]
        name = next(letter for letter in string.ascii_uppercase if letter not in taken)
        return Examples((*self.classes, ExampleClass(name)))

    def without_class(self, class_id: str) -> "Examples":
        gone = self.by_id(class_id)
        if len(self.classes) <= 2:
            raise InputError("The machine needs two classes to tell apart. Add another first.")
        return Examples(tuple(each for each in self.classes if each is not gone))

    def renamed(self, class_id: str, typed: str) -> "Examples":
        return self._with(replace(self.by_id(class_id), name=as_name(typed, LONGEST_NAME)))

    def _with(self, new: ExampleClass) -> "Examples":
        return Examples(tuple(new if each.id == new.id else each for each in self.classes))


def as_name(typed: str, longest: int) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    unwritable = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    if unwritable or not 0 < len(name) <= longest:
        raise InputError(f"Give it a name of 1 to {longest} printable characters.")
    return name
