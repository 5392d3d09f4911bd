"""The examples that a console saves beside a run, as a deck."""

import io
import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from mark1.cards.ink import Ink
from mark1.cards.names import DEVICE, plain_name
from mark1.errors import InputError

_INDEX = TypeAdapter[dict[str, str] | list[str]](dict[str, str] | list[str])

INK_CHUNK, FIRST_CHUNK = b"inKS", slice(37, 41)
"""A PNG chunk of our own, and the place in the file where its name then stands."""


def listed_classes(root: Path, folders: list[Path]) -> dict[Path, str]:
    """The class of each folder, if a console saved them: not every name can be a folder's.

    It is empty unless it covers all these `folders`, since others have a classes.json too.
    """
    try:
        index = _INDEX.validate_json((root / "classes.json").read_bytes())
    except (OSError, ValidationError):
        return {}
    if isinstance(index, list):  # as release 0.1 wrote it
        names, index = index, {}
        for name in names:
            folder = re.sub(r"[^\w -]+", "_", name)[:60].strip() or "_"
            taken = [other.casefold() for other in index.values()]
            while re.fullmatch(DEVICE, folder) or folder.casefold() in taken:
                folder += "_"
            index[name] = folder
    here = {plain_name(entry.name): entry for entry in root.iterdir() if entry.is_dir()}
    found = {here[plain_name(at)]: name for name, at in index.items() if plain_name(at) in here}
    return found if set(folders) <= set(found) else {}


def kept_ink(file: str) -> Ink | None:
    """A pupil's picture is kept as a thumbnail, with the ink that was found in the whole of it."""
    content = Path(file).read_bytes()
    if content[FIRST_CHUNK] != INK_CHUNK:
        return None
    try:
        arrays = zlib.decompressobj().decompress(content[FIRST_CHUNK.stop :], 10**6)
        return Ink(**np.load(io.BytesIO(arrays), allow_pickle=False))
    except (zlib.error, zipfile.BadZipFile, ValueError, TypeError) as error:
        raise InputError(f"{file} is damaged ({error}). Remove it or replace it.") from error
