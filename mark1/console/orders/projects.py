"""Listing, making, opening, copying, naming and deleting projects."""

from typing import Any, Literal

from mark1.console.classroom import Classroom
from mark1.console.examples import as_name
from mark1.console.narration import joined, listed_score
from mark1.console.orders import Outcome, order
from mark1.console.session import Session
from mark1.console.workspace import LONGEST_PROJECT_NAME, Project
from mark1.errors import InputError


@order()
def list_projects(room: Classroom) -> Outcome:
    projects = [*room.workspace.listed(), *room.workspace.listed(deleted=True)]
    return Outcome(value=[_row(project) for project in projects])


@order()
def new_project(
    room: Classroom,
    name: str = "",
    preset: str | None = None,
    cards: str | None = None,
    retina: Literal[3, 4, 5] | None = None,
    same_cards: bool = False,
) -> str:
    """With `same_cards`, it has the open project's deck, classes and cards."""
    examples = None
    if same_cards:
        examples = room.session.examples
        cards = room.session.notes.cards or ("two" if len(examples.classes) == 2 else "shapes")
    chosen = {"preset": preset, "cards": cards, "retina": retina}
    dials = {dial: value for dial, value in chosen.items() if value}
    free_name = _free_name(room, name) if name.strip() else None
    return room.open(*room.from_dials(dials, free_name, examples))


@order()
def open_project(room: Classroom, project: str) -> str | None:
    chosen = room.workspace.by_id(project)
    if chosen.index.deleted:
        raise InputError(f"“{chosen.name}” is deleted. Press its Bring back first.")
    return None if chosen is room.project else room.open(chosen)


@order()
def copy_project(room: Classroom, project: str) -> str:
    original = room.workspace.by_id(project)
    session = Session.of(original.present)
    return room.open(*room.find_or_add(session, original.name, among=(), named=True))


@order()
def rename_project(room: Classroom, project: str, to: str) -> str | None:
    chosen = room.workspace.by_id(project)
    if as_name(to, LONGEST_PROJECT_NAME) == chosen.name:
        return None
    chosen.amend(name=_free_name(room, to), named=True)
    return f"The project is now called “{chosen.name}”." if chosen is room.project else None


@order()
def delete_project(room: Classroom, project: str) -> str:
    workspace, chosen = room.workspace, room.workspace.by_id(project)
    chosen.amend(deleted=True)
    opened = ""
    if chosen is room.project:
        opened = room.open(*(room.last_project() or room.from_dials({})))
    earlier = [each for each in workspace.listed(deleted=True) if each is not chosen]
    if len(earlier) >= room.rights.most_deleted:
        workspace.erase(earlier[-1])
    return joined(f"“{chosen.name}” is deleted, and Projects can bring it back.", opened)


@order()
def bring_back(room: Classroom, project: str) -> str | None:
    chosen = room.workspace.by_id(project)
    if not chosen.index.deleted:
        return None
    room.check_room()
    chosen.amend(deleted=False, name=room.workspace.free_name(chosen.name))
    return f"“{chosen.name}” is back under Projects."


def _free_name(room: Classroom, typed: str) -> str:
    name = as_name(typed, LONGEST_PROJECT_NAME)
    if room.workspace.free_name(name) != name:
        raise InputError(f"There is a project “{name}” already. Choose another name.")
    return name


def _row(project: Project) -> dict[str, Any]:
    index = project.index
    return {
        "id": project.id,
        "name": index.name,
        "changedAt": index.changed_at,
        "deleted": index.deleted,
        "score": listed_score(index.summary),
        "classes": index.summary.classes,
    }
