"""The names of classes, columns and folders, as they are compared."""

import unicodedata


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
