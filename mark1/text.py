"""Counts, lists and commands, as they are written in a message."""

import os
import shlex
import subprocess
from collections.abc import Sequence


def counted(count: int, thing: str) -> str:
    """Such as `1 row` or `3 classes`."""
    if count == 1:
        return f"1 {thing}"
    ending = "es" if thing.endswith("s") else "s"
    return f"{count:,} {thing}{ending}"


def listed(things: Sequence[object]) -> str:
    """Two or more things, as "a, b and c"."""
    return f"{', '.join(map(str, things[:-1]))} and {things[-1]}"


def some(names: Sequence[object], most: int = 12) -> str:
    """A list for a message, with the middle of a long one left out."""
    shown = names if len(names) <= most else [*names[: most // 2], "…", *names[-2:]]
    return ", ".join(map(str, shown))


def quoted(names: Sequence[str]) -> str:
    """The same, for names in which a space or the case may matter."""
    return some(list(map(repr, names)))


def typed(words: list[str]) -> str:
    """A command, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
