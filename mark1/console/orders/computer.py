"""Orders that reach beyond the workspace: to the folder of runs, and to the rig."""

from typing import Literal

from mark1.console.classroom import Classroom
from mark1.console.narration.figures import joined, score
from mark1.console.orders.order import order
from mark1.text import counted


@order()
def list_runs(room: Classroom) -> list[str]:
    return room.saved_runs.names()


@order()
def save_run(room: Classroom, name: str = "") -> None:
    session, examples = room.workspace.to_save()
    place = room.saved_runs.save(session, examples, name)
    what = f"“{session.notes.name}”{', untrained,' * session.knows_nothing}"
    pictures = f" with {counted(len(examples.pictures), 'example')}," * bool(examples.pictures)
    room.playback.pause()
    room.playback.said = f"A copy of {what} is saved,{pictures} in {place}."


@order("opening a run")
def open_run(room: Classroom, name: str) -> None:
    room.open_run(room.saved_runs.place(name))
    said = f"“{room.session.notes.name}” is open. Your other work is kept under Machines."
    room.playback.changed(joined(said, score(room.session)))


@order()
def reconnect_rig(room: Classroom) -> None:
    room.rig.try_again()
    room.playback.changed(None)


@order()
def choose_teacher(room: Classroom, teacher: Literal["computer", "board"]) -> None:
    room.playback.pause()
    saved = room.rig.choose_teacher(teacher)
    earlier = f"What it had learned before is saved in {saved}." if saved else ""
    room.playback.changed(joined(f"The {teacher} is teaching now.", earlier))
