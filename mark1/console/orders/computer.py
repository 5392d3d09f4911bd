"""Orders for the teacher alone: they reach the folder of runs, any setting, or the rig."""

from typing import Literal

from mark1.console.classroom import Classroom
from mark1.console.narration import joined
from mark1.console.orders import Outcome, order
from mark1.console.saved_runs import run_names, save_copy
from mark1.console.setup import OPENING_PRESET
from mark1.errors import InputError
from mark1.text import counted


@order(settles=False)
def list_runs(room: Classroom) -> Outcome:
    return Outcome(value=run_names(room.plan.runs))


@order()
def save_run(room: Classroom) -> Outcome:
    room.playback.pause()
    place = save_copy(room.session, room.plan.runs, room.project.name)
    said = f"A copy of “{room.project.name}” is saved in {place}"
    if pictures := room.session.examples.pictures:
        said += f", with {counted(len(pictures), 'example')}"
    return Outcome(f"{said}.", f"{said}.")


@order()
def open_run(room: Classroom, name: str) -> str:
    if name not in run_names(room.plan.runs):
        raise InputError(f"There is no run “{name}” in {room.plan.runs}. Choose one from the list.")
    return room.open(*room.from_run(room.plan.runs / name))


@order()
def follow_address(room: Classroom, address: dict[str, str]) -> str | None:
    """A bookmark has the open project's settings, or else gets an untrained project."""
    if address == room.session.setup.address():
        return None
    project, session = room.from_dials({"preset": OPENING_PRESET, **address})
    if project is room.project:
        return None
    left = room.project.name
    return joined(room.open(project, session), f"“{left}” is under Projects.")


@order()
def delete_everything(room: Classroom) -> str:
    room.delete_class()
    room.workspace.erase_all()
    room.open(*room.from_dials({}))
    return "Every project is deleted, with its cards and its undo list. This is a new one."


@order()
def reconnect_rig(room: Classroom) -> None:
    room.rig.try_again()
    room.playback.catch_up(anyway=True)


@order()
def choose_teacher(room: Classroom, teacher: Literal["computer", "board"]) -> str:
    room.playback.pause()
    saved = room.rig.choose_teacher(teacher)
    room.playback.catch_up(anyway=True)
    earlier = f"What it had learned before is saved in {saved}." if saved else ""
    return joined(f"The {teacher} is teaching now.", earlier)
