"""Which runs a sweep is made of."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mark1.config import Config
from mark1.durations import seconds_in
from mark1.errors import InputError
from mark1.runs.effects import refuse_rewiring
from mark1.studies.sweeps.shared_cards import SharedCards
from mark1.studies.sweeps.trials import Trial, digest

MOST_RUNS = 200_000
MOST_COMBINATIONS = 20_000
MOST_VALUES = 20_000
_USUAL_VALUES = 6
_RANGE = re.compile(r"(?P<first>.+?)\.\.(?P<last>[^:]+)(?::\s*(?P<count>\d*)\s*(?P<log>log)?)?")


class Plan:
    """Every combination of the values in `vary`, each with the seeds 0 to `seeds` - 1."""

    def __init__(
        self,
        base: Config,
        vary: Mapping[str, Sequence[Any]],
        cards: SharedCards,
        after: Sequence[str | float],
        seeds: int,
    ) -> None:
        self._cards, self._seeds = cards, seeds
        self.after = {str(wait).strip(): seconds_in(wait) for wait in after}
        grid = _grid(vary, base, seeds)
        self.varied = list(grid)
        combinations = (
            dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())
        )
        self.configs = list(dict.fromkeys(map(base.changed, combinations)))
        weights = digest(cards.given.machine.shafts.tolist()) if cards.given else None
        self.digests = tuple(self._digest(each, weights) for each in self.configs)
        # The same for the same runs, whatever the number of seeds.
        first_keys = [f"{each}:0" for each in self.digests]
        self.name = "-".join([*self.varied[:3], digest(first_keys)[:8]])

    @cached_property
    def trials(self) -> list[Trial]:
        trials: list[Trial] = []
        given = self._cards.given
        for config, name in zip(self.configs, self.digests, strict=True):
            later = config.differences(given.config) if given else None
            refuse_rewiring(later or (), pictures=bool(given and given.input_spec.pictures))
            flat, place = config.flat(), self._cards.place(config)
            varied = {key: flat[key] for key in self.varied}
            trials += (
                Trial(f"{name}:{seed}", varied, config, seed, place, later, self.after)
                for seed in range(self._seeds)
            )
        return trials

    def _digest(self, config: Config, weights: str | None) -> str:
        decks, fingerprints = self._cards.read(config)
        held = [decks.held_share] if decks.held_share else []
        return digest([config.flat(), self.after, [*fingerprints, *held], weights])


def _grid(vary: Mapping[str, Sequence[Any]], base: Config, seeds: int) -> dict[str, list[Any]]:
    grid = {}
    for name, values in vary.items():
        key = f"training.{name}" if name in ("rule", "epochs") else name
        if not len(values) or (isinstance(values, str) and ".." not in values):
            raise InputError(f"Give a list of values for {key}, such as 3, 7 and 15.")
        listed = [values] if isinstance(values, str) else values
        grid[key] = [each for value in listed for each in _spelt_out(key, value, base)]
    if seeds < 1:
        raise InputError(f"A sweep needs 1 seed or more, not {seeds}.")
    combinations = math.prod(map(len, grid.values()))
    if combinations > MOST_COMBINATIONS or combinations * seeds > MOST_RUNS:
        raise InputError(
            f"{combinations:,} combinations with {seeds:,} seeds each are past the limits of "
            f"{MOST_COMBINATIONS:,} combinations and {MOST_RUNS:,} runs. Split the sweep."
        )
    return grid


def _spelt_out(key: str, value: Any, base: Config) -> list[Any]:
    """The values of a range such as `0..0.5:6`. Anything else is one value."""
    match = _RANGE.fullmatch(value.strip()) if isinstance(value, str) else None
    if not match:
        return [value]
    first = base.changed({key: match["first"].strip()}).flat()[key]
    last = base.changed({key: match["last"].strip()}).flat()[key]
    if not all(type(end) in (int, float) for end in (first, last)):
        raise InputError(f"{key}={value} is no range: both of its ends must be numbers.")
    whole, log = isinstance(first, int), bool(match["log"])
    usual_count = abs(last - first) + 1 if whole and not log else _USUAL_VALUES
    count = int(match["count"] or usual_count)
    if not 2 <= count <= MOST_VALUES or (log and first * last <= 0):
        raise InputError(
            f"{key}={value} is no range. Write FROM..TO:COUNT, with 2 to {MOST_VALUES:,} values, "
            "and add `log` for equal factors between ends that are not zero."
        )
    spaced = np.geomspace(first, last, count) if log else np.linspace(first, last, count)
    return [round(each) if whole else float(f"{each:.6g}") for each in spaced.tolist()]
