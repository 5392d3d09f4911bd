"""Watching over a connected board, so that a fault is named when it happens."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mark1.rig import faults
from mark1.rig.adder import Adder, calibrate
from mark1.rig.driver import Driver
from mark1.rig.errors import RigError

_ATTEMPTS = 20
"""How often an inspection starts again because a chip came or went in the middle of it."""


class Inspector:
    """`name` is told of every fault that is found. With `measures`, the sum is kept calibrated."""

    def __init__(self, driver: Driver, measures: bool, name: Callable[[list[str]], None]) -> None:
        self._driver, self._layout = driver, driver.layout
        self._measures, self._name = measures, name
        self._held = [False] * driver.layout.count
        self._adder: Adder | None = None
        self._strays = False
        self.faults: list[str] = []

    @property
    def present(self) -> NDArray[np.bool_]:
        """The pots whose chips were there at the last inspection."""
        return np.repeat(self._held, self._layout.chip.pots)

    def check_kind(self) -> None:
        if self._layout.chip.answers:
            others = faults.other_chips(self._layout, self._driver.count_taps())
            if others:
                raise self._error("has other chips", others[0])

    def chips_changed(self) -> bool:
        """Whether the last request found other chips than the last inspection."""
        return self._layout.chip.answers and self._driver.held != self._held

    def inspect(self, calibrating: bool = False) -> None:
        driver, codes = self._driver, self._driver.codes
        for _ in range(_ATTEMPTS):
            found = self._ask_chips()
            if self._measures and (calibrating or self._adder is None):
                self._adder = calibrate(driver, self.present)
                driver.set(codes)
            if not self.chips_changed():
                break
            self._adder = None
        else:
            raise self._error("is unsteady", faults.unsteady(driver.link.arduino))
        if self._measures:
            if self._adder is None:
                raise self._error("cannot do the sum", faults.NO_SUM)
            dead = (self.present & ~self._adder.live)[: len(self._layout.shown)]
            found += faults.dead_pots(self._layout, dead)
            self._name(found)
        self.faults = found

    def read(self, lit: NDArray[np.bool_], lamp: bool) -> float:
        """One sum. If anything has changed on the board, that is named and the sum read again."""
        fresh = False
        while True:
            if self._adder is None:
                self.inspect()
            assert self._adder
            reading = self._adder.read(lit, lamp)
            if not self.chips_changed():
                if not self._adder.strays(lit, reading):
                    return reading
                if fresh or self._strays:
                    self._strays = True
                    self._name([faults.STRAY_SUM])
                    return reading
            self._adder, fresh = None, True

    def _ask_chips(self) -> list[str]:
        layout, driver = self._layout, self._driver
        noticed = driver.held
        driver.light(driver.lamp_on)  # Any request has the chips read back.
        lapsed = np.array(self._held) & ~np.logical_and(noticed, driver.held)
        driver.rewrite_failing()
        held = driver.held
        found = faults.missing_chips(layout, held)
        if layout.chip.chained:
            counted = driver.count_chain()
            held = [chip < counted for chip in range(layout.count)]
            found = faults.short_chain(layout, counted)
        if not any(held):
            raise self._error("sets no pot", faults.no_chips(layout, driver.link.arduino))
        self._name([faults.forgetful_chip(layout, int(c)) for c in np.flatnonzero(lapsed & held)])
        self._name(found)
        if held != self._held:
            self._held, self._adder = held, None
        return found

    def _error(self, what: str, advice: str) -> RigError:
        return RigError(f"The rig on {self._driver.link.port} {what}. {advice}")
