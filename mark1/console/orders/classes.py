"""The pupils' own classes, and their examples."""

from mark1.console.classroom import Classroom
from mark1.console.examples import Examples
from mark1.console.narration import learning
from mark1.console.narration.figures import joined
from mark1.console.orders.cards import decoded
from mark1.console.orders.order import order
from mark1.errors import InputError
from mark1.text import counted


@order("adding an example")
def collect(room: Classroom, class_id: str) -> None:
    """Add the picture on show to a class."""
    examples, picture = room.workspace.examples, room.playback.card.picture
    if picture is None:
        raise InputError("Draw on the card first, or drop a picture on it.")
    before = examples.class_of(picture)
    examples = examples.with_picture(class_id, picture)
    now = examples.by_id(class_id)
    if before is None:
        said = f"That is example {len(now.pictures)} of “{now.name}”."
    elif before.id == class_id:
        said = f"That card is in “{now.name}” already."
    else:
        said = f"That card has moved from “{before.name}” to “{now.name}”."
    room.playback.clear()
    _take_up(room, examples, said)


@order("adding pictures")
def collect_file(room: Classroom, class_id: str, picture: str, name: str) -> None:
    examples, example = room.workspace.examples, decoded(picture, name, room.read_picture)
    if (before := examples.class_of(example)) and before.id != class_id:
        raise InputError(f"{name} stays in “{before.name}”. To move it, press that class's cards.")
    examples = examples.with_picture(class_id, example)
    now = examples.by_id(class_id)
    _take_up(room, examples, f"“{now.name}” has {counted(len(now.pictures), 'example')}.")


@order("removing examples")
def remove_examples(room: Classroom, keys: list[str]) -> None:
    before = room.workspace.examples
    after = before.without_pictures(keys)
    gone = counted(len(before.pictures) - len(after.pictures), "example")
    _take_up(room, after, f"You have removed {gone}. Undo puts that right.")


@order("moving examples")
def move_examples(room: Classroom, keys: list[str], class_id: str) -> None:
    examples = room.workspace.examples
    moved = [picture for picture in examples.pictures if picture.key in keys]
    for picture in moved:
        examples = examples.with_picture(class_id, picture)
    name = examples.by_id(class_id).name
    _take_up(room, examples, f"You have moved {counted(len(moved), 'example')} to “{name}”.")


@order("adding a class")
def add_class(room: Classroom) -> None:
    examples = room.workspace.examples.with_new_class()
    _take_up(room, examples, f"With “{examples.labels[-1]}”, this is a new machine.")


@order("removing a class")
def remove_class(room: Classroom, class_id: str) -> None:
    examples = room.workspace.examples
    name = examples.by_id(class_id).name
    _take_up(room, examples.without_class(class_id), f"Without “{name}”, this is a new machine.")


@order("the class's new name")
def rename_class(room: Classroom, class_id: str, to: str) -> None:
    examples = room.workspace.examples.renamed(class_id, to)
    _take_up(room, examples, f"The class is now called “{examples.by_id(class_id).name}”.")


def _take_up(room: Classroom, examples: Examples, said: str) -> None:
    workspace, left = room.workspace, room.session
    workspace.set_examples(examples)
    put_aside = room.session is not left and left.notes.touched
    where = f"“{left.notes.name}” is kept under Machines." if put_aside else ""
    room.playback.changed(joined(said, where, learning.how_to_teach(room.session)))
