"""The processes that share the timeline with the operator, and what they can do to the machine."""

import math
from collections.abc import Callable, Generator
from typing import Any

import numpy as np
import simpy
from simpy.events import NORMAL, EventPriority, Interruption

from mark1.errors import InputError
from mark1.hardware.machine import Machine
from mark1.training import events

Steps = Generator[simpy.Event, Any, None]
Process = Callable[[simpy.Environment, "MachineHandle"], Steps]
"""A SimPy generator function. What it does between two yields happens between two cards."""
Emit = Callable[[events.Event], None]

_READABLE = ("weights", "shafts", "stuck", "at_limit", "clock_us")
_YEAR_US = 365 * 86_400 * 10**6
_LONGEST_HOLD_US = 100 * _YEAR_US
_RENEWAL_YEARS = 20
MOST_IN_A_ROW = 100_000
"""Holds with no card between them, and events with no microsecond between them."""


class Agenda(simpy.Environment):
    """SimPy's queue, with the holds on the machine. It refuses what would never let a card in."""

    def __init__(self, now_us: int) -> None:
        super().__init__(now_us)
        self._hold_ends_us: dict[simpy.Process | None, int] = {}
        self._holds_in_a_row = self._first_hold_us = 0
        self._instant_us, self._events_in_instant = now_us, 0

    @property
    def held_until_us(self) -> int:
        return max(self._hold_ends_us.values(), default=0)

    def is_due(self, clock_us: int) -> bool:
        """Whether anything goes before the next card: a listener can wake a process, or hold."""
        return self.peek() <= clock_us or bool(self._hold_ends_us)

    def hold(self, start_us: int, end_us: int) -> None:
        """Hold the machine for the process that is acting."""
        if not self._holds_in_a_row:
            self._first_hold_us = start_us
        self._holds_in_a_row += 1
        years = (start_us - self._first_hold_us) / _YEAR_US
        if self._holds_in_a_row > MOST_IN_A_ROW or years > _RENEWAL_YEARS:
            raise InputError(
                "A process seems to hold the machine for ever. Holds may follow each other with no "
                f"card between them {MOST_IN_A_ROW:,} times, and for {_RENEWAL_YEARS} years. Leave "
                "time for a card with `yield env.timeout(microseconds)`, or use one long hold."
            )
        holder = self.active_process
        self._hold_ends_us[holder] = max(end_us, self._hold_ends_us.get(holder, 0))

    def forget_holds(self) -> None:
        """All of them have ended, and a card is shown."""
        self._hold_ends_us.clear()
        self._holds_in_a_row = 0

    def schedule(
        self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0
    ) -> None:
        if math.isnan(delay):  # it would stay first in the queue, and so stop all drift
            raise InputError("A process cannot wait for NaN microseconds. Give a number.")
        if isinstance(event, Interruption):
            self._hold_ends_us.pop(event.process, None)
        super().schedule(event, priority, delay)

    def step(self) -> None:
        super().step()
        if self.now >= self._instant_us + 1:
            self._instant_us, self._events_in_instant = int(self.now), 0
        self._events_in_instant += 1
        if self._events_in_instant > MOST_IN_A_ROW:
            raise InputError(
                f"A process seems to loop for ever while the clock stands at {self._instant_us:,} "
                "microseconds. Let time pass in its loop, as with `yield env.timeout(1_000_000)`."
            )


class MachineHandle:
    """The machine as a user's process has it. Listeners, and so a rig, hear of each change."""

    __slots__ = ("_agenda", "_emit", "_machine")

    def __init__(self, machine: Machine, agenda: Agenda, emit: Emit) -> None:
        self._machine, self._agenda, self._emit = machine, agenda, emit

    def __getattr__(self, name: str) -> Any:
        if name not in _READABLE:
            raise AttributeError(
                f"A process cannot use machine.{name}. It can read {', '.join(_READABLE)}, "
                "and call turn, set_weights and hold."
            )
        return getattr(self._machine, name)

    def turn(self, travel: Any) -> int:
        """Ask each motor for so many steps, at once. Returns the microseconds they would take."""
        motor_us = self._machine.turn(travel)
        self._emit(events.PotsMoved(self.clock_us))
        return motor_us

    def set_weights(self, weights: Any) -> None:
        """Turn the knobs by hand, which no jam or backlash hinders."""
        self._machine.set_weights(weights)
        self._emit(events.PotsMoved(self.clock_us))

    def hold(self, microseconds: float) -> simpy.Event:
        """Show no card for so long, from the end of the card in hand. Yield it to wait as long."""
        if isinstance(microseconds, str) or not 0 <= microseconds <= _LONGEST_HOLD_US:
            raise InputError(
                f"The machine cannot be held for {microseconds!r} microseconds. "
                "Give a number of them, from 0 to 100 years' worth."
            )
        end_us = self.clock_us + round(microseconds)
        self._agenda.hold(self.clock_us, end_us)
        return self._agenda.timeout(max(0, end_us - self._agenda.now))


def drift(env: simpy.Environment, machine: Machine, emit: Emit, tick_s: float) -> Steps:
    """At each tick, the drift that is owed."""
    tick_us = round(tick_s * 1e6)
    while tick_us and machine.settings.drift.on:
        next_tick_us = (machine.drifted_us // tick_us + 1) * tick_us
        yield env.timeout(max(0, next_tick_us - env.now))
        seconds = machine.catch_up()
        emit(events.Drifted(machine.clock_us, seconds))


def faults(env: simpy.Environment, machine: Machine, emit: Emit) -> Steps:
    """Each motor jams when its time has come."""
    while True:
        next_jam_us = np.min(machine.jam_times_us, where=~machine.stuck, initial=np.inf)
        if next_jam_us == np.inf:
            return
        yield env.timeout(max(0, int(next_jam_us) - env.now))
        for unit, pot in machine.jam().tolist():
            emit(events.MotorJammed(machine.clock_us, unit, pot))
