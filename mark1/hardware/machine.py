"""The whole machine: its parts, built from settings and a seed, and its clock."""

import copy
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from mark1.array import Array
from mark1.compiled import compiled
from mark1.errors import InputError
from mark1.hardware.chance import bits, copy_of, noise_bank
from mark1.hardware.circuit import Circuit, expose_deck
from mark1.hardware.drift import Drift, DriftSettings, build_drift, count_steps, drift, notice_moves
from mark1.hardware.kernels import aligned, aligned_copy, padded
from mark1.hardware.plugboard import PlugboardSettings, build_plugboard
from mark1.hardware.pots import Pots, PotSettings, build_pots, place, set_by_hand, turn
from mark1.hardware.retina import RetinaSettings, build_retina, settle
from mark1.hardware.scaling import Scaling
from mark1.hardware.units import UnitSettings, build_units, count_units
from mark1.settings import Settings, section

MOST_POTS = 20_000_000
MOST_CLASSES = 2_000
MOST_SIGNALS = 2_000_000_000
"""Cards × inputs in one deck."""
_FARTHEST = 1e30
"""Longer travel would overflow single precision."""


class HardwareSettings(Settings):
    retina: RetinaSettings = section(RetinaSettings)
    plugboard: PlugboardSettings = section(PlugboardSettings)
    pots: PotSettings = section(PotSettings)
    drift: DriftSettings = section(DriftSettings)
    units: UnitSettings = section(UnitSettings)


class Machine:
    """A machine whose retina has this `shape`, for so many `classes`.

    What is fixed about it follows from the arguments, and `snapshot` holds all the rest.
    """

    def __init__(
        self,
        settings: HardwareSettings,
        shape: tuple[int, int],
        classes: int,
        seed: int,
        scaling: Scaling | None = None,
        wiring_seed: int | None = None,
    ) -> None:
        self.settings, self.shape, self.seed = settings, shape, seed
        self.cells = shape[0] * shape[1]
        signals = settings.plugboard.a_units or self.cells
        self.size = (count_units(settings.units, classes), signals + 1)
        """Units, and pots per unit."""
        _check_size(classes, self.size)
        real, width = settings.retina.real, padded(max(self.cells, signals + 1))
        self.bank = noise_bank(seed, max(width, classes), np.dtype(real))
        self.response, self.retina, self.dead_cells = build_retina(
            settings.retina, self.cells, scaling or Scaling(), self.bank, seed
        )
        wired_by = seed if wiring_seed is None else wiring_seed
        self.plugboard = build_plugboard(settings.plugboard, shape, real, seed, wired_by)
        self.pots, self.jam_times_us = build_pots(settings.pots, self.size, self.bank, seed)
        self._earlier_wear = np.zeros(self.size)
        self.units = build_units(settings.units, classes, signals, self.bank, seed)
        self.exposure_us = round(settings.retina.exposure_s * 1e6)
        self.clock_us = self.drifted_us = 0
        self._waived_us = 0
        """How much of the drift that is owed is left out of answers."""
        self._drift_chance = np.random.Generator(bits(seed, "drift"))
        set_by_hand(self.pots, self.pots.shafts)
        self.drift = build_drift(settings.drift, self.pots, seed)

    @property
    def weights(self) -> Array:
        """The taps, in steps: one row per unit, bias last."""
        # Adding zero turns the -0.0 of a shaft just below the middle tap into 0.0.
        return _read_only(self.pots.taps[:, : self.size[1]].astype(np.float64) + 0.0)

    @property
    def shafts(self) -> Array:
        """Where the shafts stand, which may be between taps."""
        return _read_only(self.pots.shafts[:, : self.size[1]].copy())

    @property
    def at_limit(self) -> Array:
        """Which pots have their wiper at an end stop."""
        return np.abs(self.weights) >= self.pots.limit - self.pots.spacing / 4

    @property
    def stuck(self) -> Array:
        return self.pots.speeds[:, : self.size[1]] == 0

    @property
    def wear(self) -> Array:
        """The steps that each motor has moved its shaft. NaN if they were not all counted."""
        return _read_only(self._earlier_wear + self.pots.wear[:, : self.size[1]])

    def carry_wear_forward(self) -> None:
        """The pots count in single precision, which is quick but cannot count for ever."""
        self._earlier_wear[:] = self.wear
        self.pots.wear[:] = 0

    def rescale(self, scaling: Scaling) -> None:
        """Fit a table's numbers to the photocells in another way from now on."""
        settings = self.settings.retina
        self.response, _, _ = build_retina(settings, self.cells, scaling, self.bank, self.seed)

    def set_weights(self, weights: Any) -> None:
        """Turn the knobs by hand. Each wiper lands on the nearest tap within its end stops."""
        set_by_hand(self.pots, self._per_pot(weights, "weights"))
        self._notice_moves()
        self._waived_us = self.clock_us - self.drifted_us

    def turn(self, travel: Any) -> int:
        """Ask each motor for so many steps, at once. Returns the microseconds that they run."""
        patterns = aligned(self.pots.taps.shape, self.pots.taps.dtype)
        patterns[:, : self.size[1]] = np.clip(
            self._per_pot(travel, "travel"), -_FARTHEST, _FARTHEST
        )
        motor_us = compiled(turn)(self.pots, patterns, np.where(patterns.any(axis=1), 1.0, 0))
        self._notice_moves()
        return motor_us

    def _notice_moves(self) -> None:
        if self.drift.ageing:
            notice = compiled(notice_moves, numbers=self.pots.shafts.size)
            for unit in range(self.size[0]):
                notice(self.drift.ageing, self.pots.shafts, unit, float(self.clock_us))

    def _per_pot(self, values: Any, name: str) -> Array:
        numbers = np.asarray(values, np.float64)
        if numbers.shape != self.size or not np.isfinite(numbers).all():
            raise InputError(f"The {name} must be {self.size[0]} × {self.size[1]} finite numbers.")
        return numbers

    def jam(self) -> Array:
        """Stop the motors whose time has come, and return the unit and pot of each."""
        due = (self.jam_times_us <= self.clock_us) & ~self.stuck
        self.pots.speeds[:, : self.size[1]][due] = 0
        return np.argwhere(due)

    def catch_up(self) -> float:
        """Apply the drift that is owed since the last time, and return its length in seconds."""
        seconds = self.count_as_drifted()
        if seconds:
            self._drift(self.pots, self.drift, self._drift_chance, seconds)
        return seconds

    def count_as_drifted(self) -> float:
        """No drift is owed any more. Returns the seconds for which it was."""
        seconds = (self.clock_us - self.drifted_us) / 1e6
        self.drifted_us, self._waived_us = self.clock_us, 0
        return seconds

    def drifted_pots(self) -> Pots:
        """A copy of the pots that has had the drift that is owed. Answers are read from these."""
        owed_us = self.clock_us - self.drifted_us - self._waived_us
        pots = self.pots._replace(motion=None)  # so that answering is compiled once for all pots
        if owed_us and self.settings.drift.on:
            pots = pots._replace(shafts=pots.shafts.copy(), taps=aligned_copy(pots.taps))
            law = self.drift._replace(ageing=copy.deepcopy(self.drift.ageing))
            self._drift(pots, law, copy_of(self._drift_chance), owed_us / 1e6)
        return pots

    def stand(self, seconds: float) -> None:
        """Leave the machine alone for a time."""
        if seconds:
            self._notice_moves()
            self.clock_us += round(seconds * 1e6)
            self.drifted_us += round(seconds * 1e6)
            self._drift(self.pots, self.drift, self._drift_chance, seconds)
        self.jam()

    def _drift(self, pots: Pots, law: Drift, chance: np.random.Generator, seconds: float) -> None:
        """The drift of so many seconds, which end now."""
        if not self.settings.drift.on:
            return
        automatic = self.settings.drift.tick_s == "auto"
        steps = count_steps(law, seconds, float(pots.limit)) if automatic else 1
        work = compiled(drift, numbers=10 * steps * pots.shafts.size)
        for to_go in reversed(range(steps)):
            now_us = self.clock_us - to_go * seconds / steps * 1e6
            lots = chance.standard_normal(pots.shafts.shape)
            work(
                pots._replace(motion=None),
                law._replace(lots=lots),
                law.ageing,
                seconds / steps,
                now_us,
            )

    def settle(self, ink: Array, rows: Array | None = None) -> Array:
        """The cells' settled signals for each card, in quanta. Fills `rows` if it is given."""
        if ink.shape[1] != self.cells:
            raise InputError(
                f"These cards have {ink.shape[1]} numbers each, and the machine has "
                f"{self.cells} inputs. Give it cards like those that it was trained on."
            )
        rows = self.blank_rows(len(ink), self.cells) if rows is None else rows[: len(ink)]
        with np.errstate(invalid="ignore", over="ignore"):
            work = compiled(settle, numbers=3 * ink.size)
            slope = aligned((self.cells,), self.settings.retina.real)
            # numba would compile anew for arrays that differ only in being writable.
            finite = work(self.response.for_ink(ink.dtype), _read_only(ink), rows, slope)
        if not finite:
            raise InputError("The cards hold NaN or infinity. Fill in or remove those numbers.")
        return rows

    def blank_rows(self, cards: int, signals: int) -> Array:
        if cards * signals > MOST_SIGNALS:
            raise InputError(
                f"{cards:,} cards of {signals:,} signals are more than the limit of "
                f"{MOST_SIGNALS:,} signals in a deck. Use fewer cards or a smaller machine."
            )
        kind = np.float64 if self.settings.retina.signals == "exact" else np.int16
        return aligned((cards, signals), kind, cleared=False)

    def mount(self, ink: Array) -> Circuit:
        """Put a deck before the machine, and work out once whatever is fixed about it."""
        return self.connect(
            Circuit(self.settle(ink), self.retina, self.plugboard, self.pots, self.units)
        )

    def connect(self, circuit: Circuit) -> Circuit:
        """Behind a steady retina the A-units are fixed too, and take the place of the cells."""
        rows, retina, plugboard, _, _ = circuit
        if not (plugboard and retina.steady):
            return circuit
        lamps, real = self.blank_rows(len(rows), len(plugboard.wires)), self.settings.retina.real
        compiled(expose_deck, numbers=len(rows) * plugboard.wires.size)(
            retina, plugboard, rows, lamps
        )
        switches = retina._replace(quantum=real(1), threshold=real(-1))
        return circuit._replace(rows=lamps, retina=switches, plugboard=None)

    def snapshot(self) -> dict[str, Array]:
        """Everything that has changed since the machine was built."""
        arrays = self._moving_parts() | self._ages()
        clocks_us = self.clock_us, self.drifted_us, self._waived_us
        return {
            **{name: array.copy() for name, array in arrays.items()},
            "clocks_us": np.array([str(clock) for clock in clocks_us]),  # they can pass 64 bits
            "drift_chance": np.array(json.dumps(self._drift_chance.bit_generator.state)),
        }

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        """Take up a snapshot, which may come from a machine with other imperfections."""
        fill(self._moving_parts(), snapshot)
        self.clock_us, self.drifted_us, self._waived_us = map(int, snapshot["clocks_us"])
        self._drift_chance.bit_generator.state = json.loads(str(snapshot["drift_chance"]))
        np.clip(self.pots.slack, -self.pots.play, self.pots.play, out=self.pots.slack)
        place(self.pots, self.pots.shafts)
        if self._ages().keys() <= snapshot.keys():
            fill(self._ages(), snapshot)
        else:  # that machine had no power law, so its pots begin to age now
            self.drift = build_drift(self.settings.drift, self.pots, self.seed, self.clock_us)
        self.jam()

    def _ages(self) -> dict[str, Array]:
        ageing = self.drift.ageing
        names = ("moved_us", "age_s", "left", "wander") if ageing else ()
        return {f"ageing.{name}": getattr(ageing, name)[:, : self.size[1]] for name in names}

    def _moving_parts(self) -> dict[str, Array]:
        return {
            "shafts": self.pots.shafts[:, : self.size[1]],
            "slack": self.pots.slack[:, : self.size[1]],
            "wear": self._earlier_wear,
            "late_wear": self.pots.wear[:, : self.size[1]],
            "motors": self.pots.motors,
            "glow": self.retina.glow,
            "retina_dice": self.retina.noise.dice,
            "pot_dice": self.pots.noise.dice,
            "unit_dice": self.units.noise.dice,
        }


def fill(arrays: Mapping[str, Array], snapshot: Mapping[str, Array]) -> None:
    """Copy each saved array into the live one of the same name."""
    for name, array in arrays.items():
        if snapshot[name].shape != array.shape:
            raise ValueError(f"{name} has the shape {snapshot[name].shape}, not {array.shape}")
        array[...] = snapshot[name]


def _read_only(numbers: Array) -> Array:
    view = np.ascontiguousarray(numbers).view()
    view.flags.writeable = False
    return view


def _check_size(classes: int, size: tuple[int, int]) -> None:
    if classes > MOST_CLASSES:
        raise InputError(
            f"There are {classes:,} classes, and the limit is {MOST_CLASSES:,}. "
            "If this is a table, check that its label column names classes."
        )
    if size[0] * size[1] > MOST_POTS:
        raise InputError(
            f"{size[0]:,} units of {size[1]:,} pots are more than the limit of {MOST_POTS:,} "
            "pots. Use fewer inputs or fewer classes."
        )
