"""Asking the machine for answers. That changes nothing in it."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mark1.array import Array
from mark1.compiled import compiled
from mark1.hardware.chance import Noise, new_dice, stream
from mark1.hardware.circuit import Circuit, answer_deck, expose_deck
from mark1.hardware.kernels import aligned_copy
from mark1.hardware.machine import Machine
from mark1.hardware.pots import Pots
from mark1.hardware.units import decide

AddUp = Callable[[Array], Array | None]
"""Real hardware's sums, one per unit, for the given inputs (the bias input last).

None says that it is lost, and the simulated pots then do the sum.
"""

_SIGNALS_IN_CACHE = 400_000
_WORK_FOR_A_THREAD = 4_000_000
_MOST_THREADS = 4


class Reading(NamedTuple):
    sums: Array
    """One row per card, one column per unit."""
    answers: Array
    """A class for each card, or `NO_ANSWER`."""


def read(machine: Machine, ink: Array, add_up: AddUp | None = None) -> Reading:
    """Answer from settled cells and without noise, so that no card affects another."""
    reading = _blank(machine, len(ink))
    batch = max(1, _SIGNALS_IN_CACHE // machine.cells)
    pots = machine.drifted_pots()

    def read_from(start: int, stop: int) -> None:
        quiet = _quiet(machine, pots, machine.blank_rows(min(batch, stop - start), machine.cells))
        for first in range(start, stop, batch):
            cards = slice(first, min(first + batch, stop))
            circuit = machine.connect(quiet._replace(rows=machine.settle(ink[cards], quiet.rows)))
            _answer(circuit, Reading(reading.sums[cards], reading.answers[cards]), add_up)

    # Settling a card costs about as much as four units do.
    worth = ink.size * (machine.size[0] + 4) // _WORK_FOR_A_THREAD
    threads = 1 if add_up or worth < 2 else min(worth, os.cpu_count() or 1, _MOST_THREADS)
    edges = [len(ink) * part // threads for part in range(threads + 1)]
    helpers = [_pool(os.getpid()).submit(read_from, *span) for span in pairwise(edges[1:])]
    read_from(edges[0], edges[1])
    for helper in helpers:
        helper.result()
    return reading


def examine(machine: Machine, mounted: Circuit, add_up: AddUp | None = None) -> Reading:
    """Answer a mounted deck as in training, with lag and noise, but from a stream of its own."""
    draws = stream(machine.seed, "exam")
    quiet = _quiet(machine, machine.drifted_pots(), mounted.rows)
    retina_noise, unit_noise = (Noise(machine.bank, new_dice(draws)) for _ in range(2))
    circuit = quiet._replace(
        retina=mounted.retina._replace(glow=quiet.retina.glow, noise=retina_noise),
        plugboard=quiet.plugboard if mounted.plugboard else None,
        units=quiet.units._replace(noise_level=machine.units.noise_level, noise=unit_noise),
    )
    reading = _blank(machine, len(mounted.rows))
    _answer(circuit, reading, add_up)
    return reading


def cell_signals(machine: Machine, ink: Array) -> Array:
    """What the settled photocells give for each card: the card as the retina sees it."""
    circuit = _quiet(machine, machine.pots, machine.settle(ink))._replace(plugboard=None)
    return _exposed(circuit, np.zeros(machine.cells, machine.settings.retina.real))


def pot_inputs(machine: Machine, ink: Array) -> Array:
    """What the pots are fed for each card, without noise: cells or A-units, then the bias."""
    circuit = _quiet(machine, machine.pots, machine.settle(ink))
    return _exposed(circuit, circuit.units.inputs[: machine.size[1]]).astype(np.float64)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Starting a thread costs as much as a thousand cards. A forked process needs its own."""
    return ThreadPoolExecutor(_MOST_THREADS - 1, "mark1-inference")


def _blank(machine: Machine, cards: int) -> Reading:
    return Reading(np.empty((cards, machine.size[0])), np.empty(cards, np.int64))


def _quiet(machine: Machine, pots: Pots, rows: Array) -> Circuit:
    """The machine with no noise or lag, and with working arrays of its own."""
    retina, plugboard, units = machine.retina, machine.plugboard, machine.units
    real = machine.settings.retina.real
    return Circuit(
        rows,
        retina._replace(carry=real(0), noise_level=real(0), glow=np.zeros_like(retina.glow)),
        plugboard._replace(cells=plugboard.cells.copy()) if plugboard else None,
        pots,
        units._replace(noise_level=0.0, inputs=aligned_copy(units.inputs), sums=units.sums.copy()),
    )


def _exposed(circuit: Circuit, inputs: Array) -> Array:
    """For each card, `inputs` with the card's signals in its first places."""
    exposed = np.tile(inputs, (len(circuit.rows), 1))
    work = compiled(expose_deck, numbers=exposed.size * (8 if circuit.plugboard else 1))
    work(circuit.retina, circuit.plugboard, circuit.rows, exposed)
    return exposed


def _answer(circuit: Circuit, reading: Reading, add_up: AddUp | None) -> None:
    units = circuit.units
    if add_up is None:
        # A score must not depend on whether numba was loaded, so noisy answers are always compiled.
        numbers = None if units.noise_level else len(circuit.rows) * circuit.pots.taps.size
        compiled(answer_deck, numbers=numbers)(circuit, *reading)
        return
    for card, inputs in enumerate(_exposed(circuit, units.inputs[: units.signal_count + 1])):
        sums = add_up(inputs)
        if sums is None:
            sums = circuit.pots.taps[:, : len(inputs)] @ inputs
        units.sums[:] = sums
        reading.sums[card] = units.sums
        reading.answers[card] = compiled(decide, numbers=len(units.sums))(units)
