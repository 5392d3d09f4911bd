"""Unpacking a .zip, or a project of Teachable Machine, so that every system keeps its names."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mark1.cards.limits import MAX_DEPTH, MAX_PICTURES, check_bytes
from mark1.cards.names import DEVICE, escaped, plain_name
from mark1.errors import InputError

ZIPS = (".zip", ".tm")

_BARRED = re.compile(rf'[\x00-\x1f<>:"/\\|?*]|[. ]$|^{DEVICE}(?=\.|$)')
"""What Windows does not take in a name."""
_LETTERS = re.compile(rf"[^\d.]|{_BARRED.pattern}")

_SAMPLE = re.compile(r"(.+)-!-(\d+\.\w+)", re.DOTALL)
"""Teachable Machine keeps no folders. It puts the class in each file's name."""


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder with what a .zip holds. `zipfile` keeps every member inside it."""
    with tempfile.TemporaryDirectory(prefix="mark1-") as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                _check_members(path, members, shutil.disk_usage(folder).free)
                project = "manifest.json" in archive.namelist()
                names = _safe_names([_parts(member, project) for member in members])
                for member, name in zip(members, names, strict=True):
                    member.filename = name
                    archive.extract(member, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise InputError(
                f"{path} cannot be unpacked ({error}). Unpack it yourself, and name the folder."
            ) from error
        yield Path(folder)


def _check_members(path: Path, members: list[zipfile.ZipInfo], room: int) -> None:
    # A Mac adds a hidden file for each real one.
    if len(members) > 2 * MAX_PICTURES:
        raise InputError(
            f"{path} has more than the limit of {2 * MAX_PICTURES:,} files. Use fewer."
        )
    if any(len(_parts(member, project=False)) > MAX_DEPTH for member in members):
        raise InputError(f"{path} is more than {MAX_DEPTH} folders deep. Pack only the deck.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path} needs a password. Unpack it yourself, and name the folder.")
    size = sum(member.file_size for member in members)
    check_bytes(path, size)
    if size > room:
        raise InputError(f"{path} needs {size // 10**6:,} MB to unpack. Make room on the disk.")


def _parts(member: zipfile.ZipInfo, project: bool) -> tuple[str, ...]:
    """Windows may write backslashes, and a Mac writes UTF-8 without saying so."""
    name = member.filename
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    if project and (sample := _SAMPLE.fullmatch(name)):
        return re.sub(r"^\.", escaped, sample[1]), sample[2]
    return tuple(part for part in re.split(r"[/\\]", name) if part not in (".", ".."))


def _safe_names(paths: list[tuple[str, ...]]) -> Iterator[str]:
    """Each path, with all escaped that some system would refuse, or take for another name."""
    places = {parts[:depth] for parts in paths for depth in range(1, len(parts) + 1)}
    spellings = Counter((place[:-1], plain_name(place[-1]).casefold()) for place in places)
    for parts in paths:
        safe = []
        for depth, part in enumerate(parts):
            clashes = spellings[parts[:depth], plain_name(part).casefold()] > 1
            safe.append((_LETTERS if clashes else _BARRED).sub(escaped, part))
        yield "/".join(safe)
