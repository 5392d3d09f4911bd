"""Breaking the machine, letting it drift, and mending it."""

from collections.abc import Mapping
from typing import Any, Literal

from mark1.console.classroom import Classroom
from mark1.console.narration import changes
from mark1.console.orders.order import order
from mark1.console.setup import DAMAGE
from mark1.errors import InputError

_WAITS = {
    "night": ("8h", {}, "The machine stood for eight hours."),
    # An assumed figure, chosen to be seen: a sound machine hardly drifts in one night.
    "bad night": ("8h", {"drift.walk": 12}, "The pots wandered badly for eight hours."),
    "year": ("1y", {}, "The machine stood for a year."),
}


@order("the damage")
def damage(room: Classroom, fault: str, value: str | int | float) -> None:
    if fault not in DAMAGE:
        raise InputError(f"The console has no fault {fault!r}. It has {', '.join(DAMAGE)}.")
    refit(room, {fault: value})


@order("the drift")
def leave(room: Classroom, time: Literal["night", "bad night", "year"]) -> None:
    session, (length, conditions, what) = room.session, _WAITS[time]
    before = session.accuracy()
    session.leave(length, conditions)
    session.mark("drift", what)
    room.playback.changed(changes.damaged(session, what, before, conditions))


@order("the mending")
def mend(room: Classroom) -> None:
    session, before = room.session, room.session.accuracy()
    if repairs := session.setup.mended().config.differences(session.run.config):
        session.refit(repairs)
        session.mark("mended", "The parts were mended.")
    said = changes.mended(session, before) if repairs else changes.nothing_to_mend(session)
    room.playback.changed(said)


def refit(room: Classroom, faults: Mapping[str, Any]) -> None:
    session, before = room.session, room.session.accuracy()
    if settings := session.setup.turned(faults).config.differences(session.run.config):
        session.refit(settings)
        what = changes.hardware(session, settings)
        session.mark("damage", what)
        room.playback.changed(changes.damaged(session, what, before, settings))
