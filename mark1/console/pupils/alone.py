"""A pupil's own projects: a workspace like the teacher's, with fewer orders and lower limits."""

from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from mark1.console.channel import Channel
from mark1.console.classroom import Classroom, ConsolePlan, Rights
from mark1.console.dispatcher import Dispatcher
from mark1.console.orders import cards, classes, damage, projects, training
from mark1.console.pupils import limits
from mark1.console.pupils.pictures import small_picture
from mark1.console.snapshot import Snapshot, Summary
from mark1.console.workspace import Workspace
from mark1.errors import InputError

_GROUPS = (training, cards, classes, damage, projects)
_TURN_S = 0.008
"""The longest that it trains before another machine has a turn."""
_FRAME_S = 0.12


class Latest(NamedTuple):
    snapshot: Snapshot
    summary: Summary


class OwnMachine:
    """It is in memory only while it is in use. One thread at a time may work it."""

    def __init__(self, plan: ConsolePlan, folder: Path, channel: Channel) -> None:
        self._plan, self._folder, self._channel = plan, folder, channel
        self._dispatcher: Dispatcher | None = None
        self._frame_s = 0.0
        self.latest: Latest | None = None
        """Of the open project, for the teacher. None if the pupil has never opened one."""
        with suppress(InputError):
            self._note_latest(Workspace(folder))

    @property
    def in_memory(self) -> bool:
        return self._dispatcher is not None

    @property
    def due(self) -> bool:
        """Whether it has training to do now."""
        dispatcher = self._dispatcher
        if not dispatcher or dispatcher.room.playback.rest_s():
            return False
        return monotonic() > self._frame_s

    def open(self) -> Dispatcher:
        if not self._dispatcher:
            try:
                room = Classroom(self._plan, self._folder, _rights())
            except InputError as error:  # Its words name a folder of the teacher's.
                raise InputError("Your machine cannot be opened. Tell your teacher.") from error
            self._dispatcher = Dispatcher(
                room, self._channel, _GROUPS, lambda: self._note_latest(room.workspace)
            )
        return self._dispatcher

    def obey(self, name: str, arguments: dict[str, Any]) -> Any:
        return self.open().obey(name, arguments)

    def advance(self) -> None:
        until_s, self._frame_s = monotonic() + _TURN_S, monotonic() + _FRAME_S
        if self._dispatcher:
            self._dispatcher.advance(lambda: monotonic() > until_s)

    def put_away(self) -> None:
        """Unless it cannot be written: then it stays."""
        if self._dispatcher:
            self._dispatcher.carry_out(training.pause)
            if not self._dispatcher.trouble:
                self.drop()

    def drop(self) -> None:
        self._dispatcher, self._channel.pictures = None, {}

    def _note_latest(self, workspace: Workspace) -> None:
        project = workspace.projects.get(workspace.index.open or "")
        if project:
            self.latest = Latest(project.present, project.index.summary)


def _rights() -> Rights:
    return Rights(
        most_steps=limits.MOST_STEPS,
        most_cards=limits.MOST_EXAMPLES,
        most_projects=limits.MOST_PROJECTS,
        most_deleted=limits.MOST_DELETED,
        autosave_s=2,
        read_picture=small_picture,
        shares_the_computer=True,
        sees_files=False,
    )
