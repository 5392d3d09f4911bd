"""One workspace at work: its undo list, its folder, its rig, and the card and sentence on show."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any

from mark1.console.examples import Picture
from mark1.console.history import MOST_STEPS, UNREADABLE, Step, UndoList
from mark1.console.narration import changes
from mark1.console.playback import Playback
from mark1.console.rig import Rig
from mark1.console.saved_runs import SavedRuns, read_examples
from mark1.console.session import Session
from mark1.console.setup import Setup
from mark1.console.store import Store
from mark1.console.workspace import Workspace
from mark1.errors import InputError
from mark1.runs.run import load

CLASS_FOLDER = "class"
"""Inside the workspace's: all that pupils have made on their own devices."""


@dataclass(frozen=True)
class ConsolePlan:
    """What the command line asked for."""

    setup: Setup
    run: Path | None = None
    chosen: bool = False
    """Whether `setup` was asked for, and is not just the usual one."""
    seed: int = 0
    runs: Path = Path("runs")
    port: str | None = None
    mirror: str | None = None
    measure: bool = False

    def asks_for(self) -> str:
        """The same for two commands that ask for the same machine."""
        record = self.run and self.run / "run.json"
        written = record.stat().st_mtime_ns if record and record.is_file() else None
        return repr((self.setup.config, str(self.run), written, self.port))


class Classroom:
    autosave_s = 0.5
    """How often a machine that is training is written to disk."""
    most_steps = MOST_STEPS
    shares_the_computer = False

    def __init__(self, plan: ConsolePlan, store: Store) -> None:
        if plan.port and (load(plan.run) if plan.run else plan.setup).config.rig.inputs != "none":
            plan = replace(plan, setup=plan.setup.unframed())
        self.store, self.saved_runs, self._asked_for = store, SavedRuns(plan.runs), plan.asks_for()
        self.trouble: str | None = None
        """Why the last changes are not on disk."""
        self.dealt = 0
        self._unwritten, self._moved, self._written_s = False, False, 0.0
        extras: dict[str, Any] = {}
        if files := store.read():
            try:
                self.history, extras = UndoList.read(files)
                self.history.most_steps = self.most_steps
                self.workspace = Workspace(plan.setup, plan.seed, self.history.present)
            except UNREADABLE as error:
                raise InputError(
                    f"The work in {store.folder} is damaged ({error!r:.80}). Move that folder "
                    "elsewhere to start afresh."
                ) from error
        else:
            self.workspace = Workspace(plan.setup, plan.seed)
            self.forget_history()
        self.rig = Rig(
            lambda: self.session.run, plan.setup.config.rig, plan.port, plan.mirror, plan.measure
        )
        self.playback = Playback(self.workspace, self.rig, extras.get("pace", "1000"))
        self.playback.fast_forwards = self.shares_the_computer
        same_command = extras.get("asked_for") == self._asked_for
        if not same_command:
            self._follow(plan)
        if plan.run:
            self.rig.settings = self.session.run.config.rig
        # The machine that was left on show need not fit the rig.
        self.rig.try_again() if same_command else self.rig.connect()
        workspace = self.workspace
        work = self.session.notes.touched or workspace.others or workspace.examples.pictures
        self.welcome = changes.came_back(workspace) if files and work else None
        self.playback.changed(self.welcome)

    @property
    def session(self) -> Session:
        return self.workspace.session

    def change(self, action: str, act: Callable[[], Any], more: bool = False) -> Any:
        """Do `act` whole or not at all, as a step that can be undone. `more` may join the last."""
        self.autosave(at_once=True)
        before, moving = self.history.present, self.playback.motion
        try:
            value = act()
        except Exception:
            if self.workspace.contents() != before:
                self.workspace.restore(before)
                self.playback.changed(None)
            raise
        after = self.workspace.contents()
        if after != before or (self.playback.motion and not moving):
            (self.history.extend if more else self.history.add)(action, after)
            self.mark_unwritten()
        return value

    def travel(self, move: Callable[[], str]) -> str:
        """Undo or redo, and return the action."""
        self.autosave(at_once=True)
        action = move()
        self.workspace.restore(self.history.present)
        self.mark_unwritten()
        return action

    def forget_history(self) -> None:
        self.history = UndoList([Step("", self.workspace.contents())])
        self.history.most_steps, self._moved = self.most_steps, False
        self.mark_unwritten()

    def delete_class(self) -> None:
        shutil.rmtree(self.store.folder / CLASS_FOLDER, ignore_errors=True)

    def read_picture(self, content: bytes, name: str) -> Picture:
        return Picture.read(content, name)

    def finish_telling(self) -> None:
        self._moved |= self.playback.motion == "tell"
        self.playback.finish_telling()

    def advance(self, wanted_elsewhere: Callable[[], bool]) -> bool:
        """Train for one frame, if that is due. False if it was not."""
        moved = self.playback.advance(wanted_elsewhere)
        self._moved |= moved
        return moved

    def mark_unwritten(self) -> None:
        self._unwritten = True

    def autosave(self, at_once: bool = False) -> None:
        """Write what has changed. A failure is noted in `trouble`, and it is tried again."""
        due = at_once or monotonic() > self._written_s + self.autosave_s
        if self._moved and due:
            self.history.amend(self.workspace.contents())
            self._moved, self._unwritten = False, True
        if self._unwritten and (due or not self.trouble):
            try:
                self.store.write(self.files())
                self.trouble, self._unwritten = None, False
            except InputError as error:
                self.trouble = str(error)
            self._written_s = monotonic()

    def files(self) -> dict[str, bytes]:
        return self.history.files({"asked_for": self._asked_for, "pace": self.playback.pace})

    def open_run(self, place: Path) -> None:
        run = load(place).changed(self.workspace.opening.given)
        self.workspace.adopt(run, place.resolve().name, read_examples(place))

    def _follow(self, plan: ConsolePlan) -> None:
        """Show the machine that a new command asks for, and keep all the others."""
        setup, workspace = plan.setup, self.workspace
        if plan.run:
            self.open_run(plan.run)
        elif plan.chosen:
            if not self.session.setup.same_machine(setup):
                workspace.go_to(setup)
            if self.session.setup.damage() != setup.damage():
                workspace.start_again(setup)
        if (contents := workspace.contents()) != self.history.present:
            self.history.add("opening a machine", contents)
        self.mark_unwritten()
