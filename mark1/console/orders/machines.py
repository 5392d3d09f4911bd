"""Choosing, naming and deleting machines, and undoing anything."""

from typing import Annotated

from pydantic import Field

from mark1.console.classroom import Classroom
from mark1.console.narration import changes, learning
from mark1.console.narration.figures import joined, score
from mark1.console.orders.damage import refit
from mark1.console.orders.order import order
from mark1.console.playback import Pace
from mark1.console.setup import OPENING_PRESET, RULE, SMALL_RETINA, Setup
from mark1.errors import InputError

_CHOOSING = "the change of machine"


@order(_CHOOSING)
def choose(room: Classroom, dials: dict[str, str | int | float]) -> None:
    """Another preset, rule or deck. Unless the rule is what is chosen, any rule will do."""
    _go_to(room, room.workspace.turned(dials), any_rule=RULE not in dials)


@order(_CHOOSING)
def choose_machine(room: Classroom, name: str) -> None:
    left = room.session
    if name != left.notes.name:
        if not room.workspace.go_back(lambda other: other.notes.name == name):
            raise InputError(f"There is no machine “{name}”. Choose one from the list.")
        room.playback.changed(changes.arrived(room.workspace, left, found=True))


@order(_CHOOSING)
def small_retina(room: Classroom, side: Annotated[int, Field(ge=2, le=SMALL_RETINA)]) -> None:
    """On/off cells and upright outlines, which a person can teach."""
    dials = {"preset": "breadboard", "cards": "outlines", "retina": side}
    room.playback.clear()
    _go_to(room, room.session.setup.turned(dials), any_rule=True)


@order(_CHOOSING)
def large_retina(room: Classroom) -> None:
    left, workspace = room.session, room.workspace
    if not left.setup.small:
        return
    if workspace.go_back(lambda other: not Setup(other.record.settings).small):
        room.playback.changed(changes.arrived(workspace, left, found=True))
    else:
        _go_to(room, Setup.of(OPENING_PRESET, left.setup.given))


@order("the bookmark's settings")
def follow_address(
    room: Classroom,
    address: dict[str, str],
    pace: Pace | None = None,
    alone: bool = False,
    insist: bool = False,
) -> bool:
    """False if that would disturb another page or work in hand, and the page does not insist."""
    session, playback = room.session, room.playback
    setup = session.setup.addressed(address) if address else session.setup
    same = setup.address() == session.setup.address()
    if same and pace in (None, playback.pace):
        return True
    if not (insist or (alone and not session.notes.touched)):
        return False
    if not same:
        _go_to(room, setup)
        refit(room, setup.damage())
    playback.set_pace(pace or playback.pace)
    return True


@order("the machine's new name")
def rename_machine(room: Classroom, to: str) -> None:
    room.workspace.rename(to)
    room.playback.said = None


@order("deleting a machine")
def delete_machine(room: Classroom) -> None:
    name = room.session.notes.name
    room.workspace.delete()
    shown = f"“{room.session.notes.name}”{', untrained' * room.session.knows_nothing}"
    room.playback.changed(f"“{name}” is deleted, and Undo brings it back. This is {shown}.")


@order("starting afresh")
def start_afresh(room: Classroom) -> None:
    room.workspace.clear()
    room.playback.clear()
    room.playback.changed(
        joined("A fresh start. Undo brings everything back.", learning.how_to_teach(room.session))
    )


@order()
def delete_everything(room: Classroom) -> None:
    room.workspace.clear()
    room.forget_history()
    room.delete_class()
    room.playback.clear()
    room.playback.changed(None)
    room.welcome = None
    room.autosave(at_once=True)
    if room.trouble:
        raise InputError(f"{room.trouble} Delete that folder yourself.")
    room.playback.said = "Every machine and example is deleted, and so is the undo list."


@order()
def undo(room: Classroom) -> None:
    action = room.travel(room.history.undo)
    room.playback.changed(joined(f"Undone: {action}.", score(room.session)))


@order()
def redo(room: Classroom) -> None:
    action = room.travel(room.history.redo)
    room.playback.changed(joined(f"Done again: {action}.", score(room.session)))


def _go_to(room: Classroom, setup: Setup, any_rule: bool = False) -> None:
    left = room.session
    if not left.setup.same_machine(setup, any_rule):
        found = room.workspace.go_to(setup, any_rule)
        room.playback.changed(changes.arrived(room.workspace, left, found))
