"""Breaking the machine, letting it drift, and mending it."""

from typing import Literal

from mark1.console.classroom import Classroom
from mark1.console.narration import machine as narration
from mark1.console.orders import order
from mark1.console.setup import DAMAGE, turned
from mark1.errors import InputError

_WAITS = {
    "night": ("8h", {}, "The machine stood for eight hours."),
    # An assumed figure, chosen to be seen: a sound machine hardly drifts in one night.
    "bad night": ("8h", {"drift.walk": 12}, "The pots wandered badly for eight hours."),
    "year": ("1y", {}, "The machine stood for a year."),
}


@order("the damage")
def damage(room: Classroom, fault: str, value: str | int | float) -> str | None:
    if value not in DAMAGE.get(fault, ()):
        raise InputError(f"The console has no fault {fault}={value}. Reload the page.")
    session, before = room.session, room.session.accuracy()
    settings = turned(session.run.config, {fault: value}).differences(session.run.config)
    if not settings:
        return None
    session.refit(settings)
    what = narration.hardware(session, settings)
    session.mark("damage", what)
    return narration.damaged(session, what, before, settings)


@order("the drift")
def leave(room: Classroom, time: Literal["night", "bad night", "year"]) -> str:
    session, (length, conditions, what) = room.session, _WAITS[time]
    before, usual = session.accuracy(), session.run.config.flat()
    session.refit(conditions, after=length)
    session.refit({key: usual[key] for key in conditions})
    session.mark("drift", what)
    return narration.damaged(session, what, before, conditions)


@order("the mending")
def mend(room: Classroom) -> str:
    session, before = room.session, room.session.accuracy()
    if not narration.broken_parts(session):
        return narration.nothing_to_mend(session)
    session.refit(session.notes.sound)
    session.mark("mended", "The parts were mended.")
    return narration.mended(session, before)
