"""Arrays out of the bytes of an .npz, for any thread."""

import io
import threading

import numpy as np

from mark1.array import Array

_parsing = threading.Lock()
"""numpy reads a header with `ast`, which Python 3.11 cannot always do in two threads at once."""


def read_npz(npz: bytes, *names: str) -> dict[str, Array]:
    """Those named, or else all."""
    with _parsing, np.load(io.BytesIO(npz), allow_pickle=False) as arrays:
        return {name: arrays[name] for name in names or arrays}
