"""The names of classes, columns and folders, as they are compared."""

import re
import unicodedata

DEVICE = r"(?i:con|prn|aux|nul|com\d|lpt\d)"
"""Names that Windows keeps for itself."""

_PRIVATE = 0xF0000
"""From here on, Unicode has 65,536 characters with no case and no meaning to any system."""


def escaped(letters: re.Match[str]) -> str:
    """Characters that can stand for these in the name of a file."""
    return "".join(chr(_PRIVATE + ord(c)) if c <= "\uffff" else c for c in letters[0])


def unescaped(text: str) -> str:
    return re.sub("[\U000f0000-\U000fffff]", lambda c: chr(ord(c[0]) - _PRIVATE), text)


def plain_name(name: str) -> str:
    """A name as it is typed: macOS stores "é" as two characters, and old disks as no UTF-8."""
    return unicodedata.normalize("NFC", unescaped(name).encode(errors="backslashreplace").decode())


def tidy(name: str) -> str:
    """A name without the differences that cannot be seen."""
    if name.isascii() and name.isalnum():
        return name
    return " ".join(unicodedata.normalize("NFC", name).replace("\u200b", "").split())


def spelling(name: str) -> str:
    """The same for Cat, cat and CAT. Letters and codes, such as `A` and `a`, keep their case."""
    name = tidy(name)
    return (
        unicodedata.normalize("NFKC", name).casefold().removesuffix(".") if len(name) > 2 else name
    )
