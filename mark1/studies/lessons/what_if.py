"""Running a lesson with other settings. One that cannot act in it is refused before any work."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mark1.config import Config
from mark1.errors import InputError
from mark1.runs.effects import Use, refuse_idle

VARIED = "the lesson tries several values of it, to compare them"


class Apparatus(NamedTuple):
    """A lesson's machines as they usually are."""

    machines: Sequence[Config]
    use: Use
    fixed: Mapping[str, Sequence[str]]
    """Each reason, and the settings that it keeps fixed.

    A name that ends in a dot stands for a whole part.
    """


class WhatIf:
    """The settings that a user asked for."""

    def __init__(self, lesson: str, settings: Mapping[str, Any]) -> None:
        self._lesson, self._settings = lesson, settings
        self.changes: dict[str, Any] = {}
        """Once they are applied: those that differ from the lesson's own."""

    def apply(self, apparatus: Apparatus) -> list[Config]:
        """Each of the lesson's machines, with the settings changed."""
        configs = [usual.changed(self._settings) for usual in apparatus.machines]
        for config, usual in zip(configs, apparatus.machines, strict=True):
            self.changes |= config.differences(usual)
        fixed = {key: why for why, keys in apparatus.fixed.items() for key in keys}
        if not apparatus.use.on_rig:
            fixed["rig."] = "only the lesson logic uses a rig, and only with --port"
        if apparatus.use.pictures:
            fixed["retina.signals"] = "it is for tables, and these cards are pictures"
        for key in self.changes:
            part = key.partition(".")[0]
            why = fixed.get(key) or fixed.get(f"{part}.")
            if why:
                raise InputError(
                    f"{key} cannot be changed in the lesson {self._lesson}: {why}. Leave it out."
                )
        refuse_idle(self.changes, configs, apparatus.use)
        return configs
