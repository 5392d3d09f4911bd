"""The runs of a study that have finished, kept on disk as they finish."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from mark1.errors import InputError, Mark1Error
from mark1.output_folders import new_folder
from mark1.studies.sweeps.trials import DoTrials, Finished, Row, Trial

OnProgress = Callable[[int, int], None]
FORMAT = 3
_NAME = "finished.jsonl"


class Ledger:
    """What `folder` holds so far. Nothing is written until `open` is called.

    One line of the file says its format, and each other has a run's key and its row.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / _NAME
        self.rows: dict[str, Row] = {}
        self.format, self.says_format = FORMAT, False
        lines = self._path.read_bytes().splitlines() if self._path.is_file() else []
        for line in lines:
            with suppress(ValueError):  # a kill or a full disk may cut a line short
                match json.loads(line):
                    case {"format": int(number)}:
                        self.format, self.says_format = number, True
                    case [str(key), dict(row)]:
                        self.rows[key] = row
        if self.format > FORMAT:
            raise InputError(f"A newer mark1 began {folder}. Upgrade, or choose a new name.")

    def open(self, *, ours: bool) -> None:
        """Start in a new folder or, if the rows so far are all `ours`, go on."""
        if not ours:
            raise InputError(
                f"{self.folder} holds a study with other settings, seeds or cards, and is never "
                "replaced. Choose a new name."
            )
        if not self._path.is_file():
            with new_folder(self.folder) as draft:
                (draft / _NAME).touch()

    def fill(self, trials: Sequence[Trial], do: DoTrials, on_progress: OnProgress) -> list[Row]:
        """The rows of these trials. Those that are missing are done."""
        waiting = [trial for trial in trials if trial.key not in self.rows]
        done = len(trials) - len(waiting)
        on_progress(done, len(trials))
        for finished in do(waiting):
            self._add(finished)
            done += len(finished)
            on_progress(done, len(trials))
        return [self.rows[trial.key] for trial in trials]

    def _add(self, finished: Finished) -> None:
        """A failed run is not kept on disk, so that it is tried again."""
        self.rows.update(finished)
        entries: list[object] = [] if self.says_format else [{"format": self.format}]
        entries += [[key, row] for key, row in finished if "error" not in row]
        try:
            with self._path.open("a", encoding="utf-8") as file:
                # The line break comes first, to end a line that was cut short.
                file.writelines("\n" + json.dumps(entry) for entry in entries)
        except OSError as error:
            raise Mark1Error(
                f"Cannot write to {self._path}: {error.strerror}. The runs in it are kept. Make "
                "room, or move the folder and name it after --out. The same command then goes on."
            ) from error
        self.says_format = True
