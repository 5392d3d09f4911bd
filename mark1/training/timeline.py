"""Training as a discrete-event simulation.

The operator is a SimPy process. It deals with a card whole, which puts the machine's clock ahead,
and lets SimPy's catch up if anything is due by then. So every other process acts between two cards.
Drift and faults hold no state: a new timeline on the same `State` goes on as the last would.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import Any

import numpy as np
import simpy

from mark1.array import Array
from mark1.compiled import compiled
from mark1.errors import InputError
from mark1.hardware.circuit import Circuit, expose
from mark1.hardware.inference import AddUp
from mark1.hardware.pots import turn
from mark1.hardware.units import add_up, decide
from mark1.training import events
from mark1.training.fast_forward import fast_forward_by, new_stack
from mark1.training.processes import Controls, Process, Steps, drift, faults
from mark1.training.rules import EpochTurn, teach_by
from mark1.training.state import State
from mark1.training.trainer import step_now

_LONGEST_LEAP = 50_000_000
"""Pots × cards in one fast-forward, so that a request to stop is soon seen."""


class Timeline:
    """Trains `state` on a mounted deck until it has done `epochs` in all, or `stop` is set.

    `listeners` hear every event, so cards are then presented one stage at a time. `on_epoch`
    hears only the end of each epoch, and costs no speed. `examine` gives the test accuracy.
    `between_cards` is called many times a second, at moments when the state can be saved.
    """

    def __init__(
        self,
        state: State,
        circuit: Circuit,
        labels: Array,
        *,
        epochs: float,
        listeners: Sequence[events.Listener] = (),
        on_epoch: Callable[[events.EpochEnded], None] | None = None,
        examine: Callable[[], float | None] | None = None,
        add_up: AddUp | None = None,
        stop: threading.Event | None = None,
        rest_if_converged: bool = True,
        processes: Sequence[Process] = (),
        between_cards: Callable[[], None] = lambda: None,
    ) -> None:
        self.listeners = list(listeners)
        self.stop = stop or threading.Event()
        self._state, self._machine, self._circuit = state, state.machine, circuit
        self._labels, self._epochs = np.array(labels, np.int64), epochs
        self._trainer = state.trainer_for(len(labels))
        teach = teach_by(state.rule.correct)
        self._teach = teach if state.rule.own else compiled(teach)
        self._on_epoch, self._examine, self._measure = on_epoch, examine, add_up
        self._between_cards, self._pausing = between_cards, True
        self._order: Array | None = None
        self._stack = new_stack(circuit.rows)
        self._extra_cards: deque[tuple[Circuit, int]] = deque()
        self._may_rest = rest_if_converged and state.settings.stop_when_converged
        if state.before_end and not self._finished():
            self._machine.restore(state.before_end)
            state.before_end = {}
            self._emit(events.MotorsStopped)
        self._env = simpy.Environment(self._machine.clock_us)
        self._controls = Controls(self._machine, self._env, self._emit)
        self._processes = [self._start(process) for process in (drift, faults, *processes)]
        self._operator = self._env.process(self._operate())

    def step(self) -> bool:
        """Go on to the next thing that happens. False once training has ended."""
        if self._operator.is_alive:
            self._machine.clock_us = max(self._machine.clock_us, int(self._env.peek()))
            self._env.step()
            if self._operator.triggered and isinstance(self._operator.value, BaseException):
                raise self._operator.value
        return self._operator.is_alive

    def run(self) -> None:
        self._pausing = False
        while self.step():
            pass

    def return_at(self, clock_us: int) -> None:
        """Have `step` return at this time on the machine's clock, even from a fast-forward."""
        self._env.timeout(max(0, clock_us - self._env.now))

    def slip_in(self, ink: Array, label: int) -> None:
        """Present one card from outside the deck next. Its events name it card -1."""
        self._extra_cards.append((self._machine.mount(ink[None]), label))

    def _start(self, process: Process) -> Steps:
        steps = process(self._env, self._controls)
        if not isinstance(steps, Generator):
            raise InputError(
                f"The process {getattr(process, '__name__', process)} never yields. Write it as "
                "a generator that waits, as with `yield env.timeout(microseconds)`."
            )
        self._env.process(steps)
        return steps

    def _finished(self) -> bool:
        state = self._state
        resting = self._may_rest and state.converged and state.tally["place"] == 0
        return resting or state.epochs >= self._epochs

    def _operate(self) -> Steps:
        env = self._env
        while not self.stop.is_set() and (self._extra_cards or not self._finished()):
            self._between_cards()
            free_us = max(self._machine.clock_us, self._controls.held_until_us)
            if env.peek() <= free_us or (self._pausing and env.now < free_us):
                # Whatever is due by then goes first, and may hold the machine for longer.
                yield env.timeout(max(0, min(free_us, env.peek()) - env.now))
            elif self._machine.clock_us < free_us:
                self._machine.clock_us = free_us
            elif self._extra_cards:
                circuit, label = self._extra_cards.popleft()
                yield from self._present(circuit, 0, label, name=-1)
            else:
                yield from self._work()
        for steps in self._processes:
            steps.close()
        del self._controls  # it points back here, which would keep the deck in memory

    def _work(self) -> Steps:
        """One card if anyone is watching, and otherwise all until another process is due."""
        tally = self._state.tally
        if self._order is None:
            self._order = self._state.order(self._labels)
            self._ordered_labels = self._labels[self._order]
        place = int(tally["place"])
        order, labels = self._order[place:], self._ordered_labels[place:]
        if self._state.rule.fast and not (self.listeners or self._measure):
            self._leap(order, labels)
        elif len(order):
            yield from self._present(self._circuit, int(order[0]), int(labels[0]), int(order[0]))
            tally["place"] = place + 1
        if tally["place"] >= len(self._order):
            self._order = None
            self._end_epoch()

    def _leap(self, order: Array, labels: Array) -> None:
        machine = self._machine
        longest_us = max(1, _LONGEST_LEAP // machine.pots.taps.size) * machine.exposure_us
        for_us = math.ceil(min(longest_us, self._env.peek() - machine.clock_us))
        rule = self._state.rule
        machine.clock_us += compiled(fast_forward_by(rule.correct), keep=not rule.own)(
            self._circuit, self._trainer, order, labels, self._stack, machine.exposure_us, for_us
        )

    def _present(self, circuit: Circuit, card: int, label: int, name: int) -> Steps:
        """One card, stage by stage. Pauses of no length let `step` return between the stages."""
        rows, retina, plugboard, pots, units = circuit
        machine, trainer = self._machine, self._trainer
        inputs = units.inputs[: machine.size[1]]

        def pause() -> list[simpy.Event]:
            return [self._env.timeout(0)] if self._pausing else []

        machine.clock_us += machine.exposure_us
        compiled(expose)(retina, plugboard, rows[card], units.inputs)
        self._emit(events.Exposed, name, label, inputs.copy())
        yield from pause()
        if self._measure and (sums := self._measure(inputs.copy())) is not None:
            units.sums[:] = sums
        else:
            compiled(add_up)(units, pots.taps)
        self._emit(events.Summed, units.sums.copy())
        yield from pause()
        if self.listeners:
            answer = compiled(decide)(units)
            self._emit(events.Decided, answer, answer == label)
        yield from pause()
        correcting, pattern, trainer_us = self._teach(trainer, units, pots.taps, label)
        if correcting:
            self._run_motors(
                trainer.drive, lambda: trainer_us + compiled(turn)(pots, pattern, trainer.drive)
            )

    def _run_motors(self, drive: Array, run: Callable[[], int]) -> None:
        machine = self._machine
        if not self.listeners:
            machine.clock_us += run()
            return
        free = np.abs(machine.shafts) < machine.pots.limit
        self._emit(events.MotorsStarted, drive.copy())
        machine.clock_us += run()
        hit = free & (np.abs(machine.shafts) >= machine.pots.limit)
        for unit in np.flatnonzero(hit.any(axis=1)):
            self._emit(events.EndStopHit, int(unit), np.flatnonzero(hit[unit]))
        self._emit(events.MotorsStopped)

    def _turn_all(self, rule: EpochTurn) -> bool:
        """Turn every pot by an amount of its own. Says whether any motor ran."""
        machine = self._machine
        travel = rule(self._trainer, machine.pots, step_now(self._trainer))[:, : machine.size[1]]
        if travel.any():
            self._run_motors(np.abs(travel).max(axis=1), lambda: machine.turn(travel))
        return bool(travel.any())

    def _end_epoch(self) -> None:
        state, rule = self._state, self._state.rule
        if rule.after_epoch:
            state.tally["corrections"] += self._turn_all(rule.after_epoch)
        ended = state.close_epoch(self._examine() if self._examine else None)
        for listener in self.listeners:
            listener(ended)
        if self._on_epoch:
            self._on_epoch(ended)
        if rule.at_end and self._finished():
            state.before_end = self._machine.snapshot()
            self._turn_all(rule.at_end)

    def _emit(self, kind: type[events.Event], *details: Any) -> None:
        if self.listeners:
            event = kind(self._machine.clock_us, *details)
            for listener in self.listeners:
                listener(event)
