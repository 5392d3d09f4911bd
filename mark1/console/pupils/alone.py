"""A pupil's own machine: a workspace like the teacher's, with fewer orders and lower limits."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from mark1.console.channel import Channel
from mark1.console.classroom import Classroom, ConsolePlan
from mark1.console.examples import Picture
from mark1.console.history import UNREADABLE, UndoList
from mark1.console.orders import cards, classes, damage, knobs, machines, obey, training
from mark1.console.pupils import limits
from mark1.console.pupils.pictures import small_picture
from mark1.console.records import Contents
from mark1.console.setup import RULE
from mark1.console.store import Store
from mark1.console.view import view
from mark1.errors import InputError

_GROUPS = (training, machines, cards, classes, knobs, damage)
_MENUS = {"preset", "cards", RULE}
_MOST_TAPS = 255
_TURN_S = 0.008
"""The longest that it trains before another machine has a turn."""
_FRAME_S = 0.12
UNWRITTEN = "Your teacher's computer cannot write to its disk."


class PupilRoom(Classroom):
    autosave_s = 2.0
    most_steps = limits.MOST_STEPS
    shares_the_computer = True

    def read_picture(self, content: bytes, name: str) -> Picture:
        return small_picture(content, name)

    def change(self, action: str, act: Callable[[], Any], more: bool = False) -> Any:
        def act_within_limits() -> Any:
            value, workspace = act(), self.workspace
            taught = set(self.session.taught).union(*(other.taught for other in workspace.others))
            if workspace.count_examples() + len(taught) > limits.MOST_EXAMPLES:
                raise InputError(f"You can keep {limits.MOST_EXAMPLES} cards. Remove some first.")
            if len(workspace.others) >= limits.MOST_MACHINES:
                raise InputError(
                    f"You can keep {limits.MOST_MACHINES} machines. Under “Machines”, delete some."
                )
            return value

        return super().change(action, act_within_limits, more)


class OwnMachine:
    """It is in memory only while it is in use. One thread at a time may work it."""

    def __init__(self, plan: ConsolePlan, folder: Path, channel: Channel) -> None:
        self._plan, self._store, self._channel = plan, Store(folder), channel
        self._room: PupilRoom | None = None
        self._frame_s = 0.0
        self.contents: Contents | None = None
        """As last written, for the teacher. None if the pupil has never opened it."""
        if folder.is_dir():
            with closing(Store(folder)) as store, suppress(InputError, *UNREADABLE):
                self.contents = UndoList.read(store.read())[0].present

    @property
    def in_memory(self) -> bool:
        return self._room is not None

    @property
    def due(self) -> bool:
        """Whether it has training to do now."""
        room = self._room
        return bool(room and not room.playback.rest_s() and monotonic() > self._frame_s)

    def open(self) -> PupilRoom:
        if not self._room:
            try:
                self._room = PupilRoom(self._plan, self._store)
            except InputError as error:  # Its words name a folder of the teacher's.
                raise InputError("Your machine cannot be opened. Tell your teacher.") from error
            self._show(self._room)
        return self._room

    def obey(self, name: str, arguments: dict[str, Any]) -> Any:
        room = self.open()
        if not _on_the_page(name, arguments):
            raise InputError("A pupil's machine cannot do that.")
        try:
            return obey(room, name, arguments, _GROUPS)
        finally:
            self._show(room)

    def advance(self) -> None:
        until_s, self._frame_s = monotonic() + _TURN_S, monotonic() + _FRAME_S
        if room := self._room:
            try:
                room.advance(lambda: monotonic() > until_s)
            except Exception:
                room.playback.pause()
                raise
            self._show(room)

    def put_away(self) -> None:
        """Unless it cannot be written: then it stays."""
        if room := self._room:
            room.finish_telling()
            room.playback.pause()
            self._show(room)
            if not room.trouble:
                self.drop()

    def drop(self) -> None:
        self._room, self._channel.pictures = None, {}
        self._store.close()

    def _show(self, room: PupilRoom) -> None:
        room.autosave(at_once=not room.playback.motion)
        self.contents, parts = room.history.present, view(room)
        parts["autosave"] |= {"folder": "your teacher's computer"}
        parts["autosave"] |= {"trouble": room.trouble and UNWRITTEN}
        self._channel.pictures = {each.key: each for each in room.workspace.examples.pictures}
        self._channel.publish({**parts, "busy": None})


def _on_the_page(name: str, arguments: dict[str, Any]) -> bool:
    """The teacher's orders also take values that no control gives, which could cost any amount."""
    match name, arguments:
        case "choose", {"dials": dict(dials)}:
            return dials.keys() <= _MENUS
        case "damage", {"value": value}:
            small = isinstance(value, int | float) and value <= _MOST_TAPS
            return small or str(value).isalpha()
    return name not in ("follow_address", "delete_everything")
