"""The undo list: every recent state of a workspace, and which of them is the present one."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple
from zipfile import BadZipFile

from mark1.console.records import Contents, files_of, read_contents
from mark1.errors import InputError

MOST_STEPS = 500
UNREADABLE = (KeyError, TypeError, ValueError, BadZipFile)
"""What reading raises if the files are damaged."""
_INDEX = "index"


class Step(NamedTuple):
    action: str
    """What led to it, in words that can follow “Undo”."""
    contents: Contents


class UndoList:
    def __init__(self, steps: list[Step], place: int = 0) -> None:
        self._steps, self._place = steps, place
        self.most_steps = MOST_STEPS

    @classmethod
    def read(cls, files: Mapping[str, bytes]) -> tuple["UndoList", dict[str, Any]]:
        """The history and the extras that `files` was given."""
        index = json.loads(files[_INDEX])
        steps = list(map(Step, index["actions"], read_contents(index["contents"], files)))
        return cls(steps, index["place"]), index["extras"]

    def files(self, extras: Mapping[str, Any]) -> dict[str, bytes]:
        index = {
            "actions": [step.action for step in self._steps],
            "contents": [step.contents.listing.key for step in self._steps],
            "place": self._place,
            "extras": extras,
        }
        files = files_of([step.contents for step in self._steps])
        return files | {_INDEX: json.dumps(index).encode()}

    @property
    def present(self) -> Contents:
        return self._steps[self._place].contents

    @property
    def to_undo(self) -> str | None:
        return self._steps[self._place].action if self._place else None

    @property
    def to_redo(self) -> str | None:
        return self._steps[self._place + 1].action if self._place + 1 < len(self._steps) else None

    def add(self, action: str, contents: Contents) -> None:
        """What was undone stays in the list, behind a step that stands for the undoing."""
        if self.to_redo:
            self._steps.append(Step("going back", self.present))
        self._steps = [*self._steps, Step(action, contents)][-self.most_steps :]
        self._place = len(self._steps) - 1

    def extend(self, action: str, contents: Contents) -> None:
        """As `add`, but more of the last action makes no new step."""
        if action == self.to_undo and not self.to_redo:
            self.amend(contents)
        else:
            self.add(action, contents)

    def amend(self, contents: Contents) -> None:
        self._steps[self._place] = self._steps[self._place]._replace(contents=contents)

    def undo(self) -> str:
        if not (action := self.to_undo):
            raise InputError("There is nothing to undo.")
        self._place -= 1
        return action

    def redo(self) -> str:
        if not (action := self.to_redo):
            raise InputError("There is nothing to redo.")
        self._place += 1
        return action
