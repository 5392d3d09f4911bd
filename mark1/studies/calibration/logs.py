"""A log of readings, each after a pulse or at a time, of one device or several."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mark1.array import Array
from mark1.cards.tables.columns import Column, Table
from mark1.cards.tables.sheets import Sheet
from mark1.errors import InputError
from mark1.text import some

MOST_READINGS = 200_000
MOST_DEVICES = 200
_FEWEST_READINGS = 4


@dataclass(frozen=True, eq=False)
class Log:
    """Each device's rows stand together, in the order in which they were measured."""

    path: Path
    names: list[str]
    devices: Array
    """Each row's device, as an index into `names`."""
    causes: Array
    """Each row's pulse, or its hours."""
    readings: Array
    """NaN where one is missing or wild."""

    @cached_property
    def known(self) -> Array:
        return ~np.isnan(self.readings)

    @cached_property
    def firsts(self) -> Array:
        """Each device's first row."""
        return np.searchsorted(self.devices, range(len(self.names)))

    def by_device(self, values: Array) -> list[Array]:
        return np.split(values, self.firsts[1:])

    def shifted(self) -> "Log":
        """A log of pulses as it would be if each reading was taken before its row's pulse."""
        pulses = np.roll(self.causes, 1)
        pulses[self.firsts] = 0
        return replace(self, causes=pulses)

    def only(self, devices: Array) -> "Log":
        """The log of those devices that are marked."""
        rows, numbers = devices[self.devices], np.cumsum(devices) - 1
        names = [name for name, kept in zip(self.names, devices, strict=True) if kept]
        return Log(
            self.path, names, numbers[self.devices[rows]], self.causes[rows], self.readings[rows]
        )


def read_pulses(path: Path) -> Log:
    """A pulse of 0 is a reading without a pulse."""
    log = _read(path, "pulse")
    if not (log.causes > 0).any() or not (log.causes < 0).any():
        raise InputError(
            f"{path} does not have pulses of both +1 and -1, and learning turns a pot both ways. "
            "Log pulses up, as +1, and then down, as -1."
        )
    return log


def read_drift(path: Path) -> Log:
    return _read(path, "hours")


def _read(path: Path, cause: str) -> Log:
    try:
        sheet = Sheet(path, headings=(cause, "reading", "device"))
        places = [_place(sheet, name, cause) for name in (cause, "reading")]
        named = sheet.find("device", by_number=False)
        if sheet.file.length - sheet.first_row > MOST_READINGS:
            raise InputError(
                f"{path} has over {MOST_READINGS:,} rows, the limit. Use a part of it."
            )
        table = Table(sheet, set() if named is None else {named})
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    columns = [table.all[place] for place in places]
    table.check_rows_reach(columns)
    causes, readings = table.numbers(columns).T
    if cause == "pulse":
        allowed, cure = np.isin(causes, (-1, 0, 1)), "+1 or -1, or 0 for a reading without a pulse"
    else:
        allowed, cure = causes >= 0, "the hours since the part was set, from 0 up"
    if not allowed.all():
        raise columns[0].fault(int(allowed.argmin()), f"this must be {cure}.")
    names, devices = (
        ([""], np.zeros(len(causes), int)) if named is None else _devices(table.all[named])
    )
    order = np.lexsort((causes, devices) if cause == "hours" else (devices,))
    log = Log(path, names, devices[order], causes[order], readings[order])
    for name, own in zip(names, log.by_device(log.readings), strict=True):
        if np.isfinite(own).sum() < _FEWEST_READINGS:
            whose = f" of the device {name!r}" if name else ""
            raise InputError(f"{path} has fewer than {_FEWEST_READINGS} readings{whose}. Log more.")
        own[_wild(own)] = np.nan
    return log


def _place(sheet: Sheet, name: str, cause: str) -> int:
    place = sheet.find(name, by_number=False)
    if place is None:
        has = f"Its columns are {some(sheet.header)}" if sheet.header else "It has no header"
        raise InputError(
            f"{sheet.path} has no column {name!r}. {has}. Put the headings {cause} and reading "
            "above the columns, and device if there are several."
        )
    return place


def _devices(column: Column) -> tuple[list[str], Array]:
    if column.gaps.any():
        raise column.fault(int(column.gaps.argmax()), "the device is missing. Name it in each row.")
    texts, codes = column.as_text()
    names = list(dict.fromkeys(texts))
    if len(names) > MOST_DEVICES:
        raise InputError(
            f"{column.sheet.path} names {len(names):,} devices, and the limit is {MOST_DEVICES}. "
            "Use some of them."
        )
    return names, np.array([names.index(text) for text in texts])[codes]


def _wild(readings: Array) -> Array:
    """A meter's glitches: lone readings that lie farther from their neighbours than the range."""
    from scipy.ndimage import median_filter

    wild, known = np.zeros(len(readings), bool), ~np.isnan(readings)
    usual = median_filter(readings[known], 5, mode="mirror")
    off = np.abs(readings[known] - usual)
    reach = max(np.ptp(usual), 4 * np.quantile(off, 0.9, method="lower"))
    wild[known] = off > (reach or np.inf)
    return wild
