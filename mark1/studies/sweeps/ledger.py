"""The runs of a study that have finished, kept on disk as they finish."""

import json
from contextlib import suppress
from pathlib import Path

from mark1.errors import InputError
from mark1.output_folders import new_folder, unwritable
from mark1.studies.sweeps.trials import Row

_NAME = "finished.jsonl"


class Ledger:
    """What `folder` holds so far. Nothing is written until `open` is called."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / _NAME
        self.rows: dict[str, Row] = {}
        lines = self._path.read_bytes().splitlines() if self._path.is_file() else []
        for line in lines:
            with suppress(ValueError, TypeError):
                key, row = json.loads(line)
                self.rows[key] = row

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

    def add(self, finished: list[tuple[str, Row]]) -> None:
        """A failed run is not kept on disk, so that it is tried again."""
        self.rows.update(finished)
        # The line break comes first, to end a line that was cut short by a kill.
        lines = ("\n" + json.dumps([key, row]) for key, row in finished if "error" not in row)
        try:
            with self._path.open("a", encoding="utf-8") as file:
                file.writelines(lines)
        except OSError as error:
            raise unwritable(self._path, error) from error
