"""Saving a run while it trains, so that a kill or a power cut costs little."""

import logging
import tempfile
import time
from pathlib import Path

from mark1.errors import InputError
from mark1.output_folders import unused_path
from mark1.runs import folder
from mark1.runs.run import Run, take_apart
from mark1.runs.scoring import Breakdown

EVERY_S = 20.0

_log = logging.getLogger("mark1")


class Checkpoints:
    """Saves `run` at `place`, which was free before training, and then brings it up to date."""

    def __init__(self, run: Run, place: Path) -> None:
        self.run, self.place = run, place
        self._created = self._warned = False
        self._due_s = time.monotonic() + EVERY_S

    def write_if_due(self) -> None:
        """For `between_cards`. If the run cannot be saved now, training goes on all the same."""
        if time.monotonic() < self._due_s:
            return
        try:
            self._write(None)
        except InputError as error:
            if not self._warned:
                _log.warning(f"No checkpoint is written for now. {error}")
            self._warned = True
        self._due_s = time.monotonic() + EVERY_S

    def finish(self) -> Path:
        """Save the run, without its report. If its place has failed, a temporary folder will do."""
        try:
            self._write(self.run.breakdown)
        except InputError as error:
            failed, self._created = self.place, False
            try:
                self.place = Path(tempfile.mkdtemp(prefix="mark1-run-"))
                self._write(self.run.breakdown)
            except (InputError, OSError):
                raise error from None
            _log.warning(f"{failed} cannot be written. The run is in {self.place}: move it soon.")
        return self.place

    def _write(self, breakdown: Breakdown | None) -> None:
        record, arrays = take_apart(self.run, breakdown)
        if self._created:
            folder.update(self.place, record, arrays)
            return
        if self.place.exists() and (self.place.is_file() or any(self.place.iterdir())):
            self.place = unused_path(self.place)  # another run has taken it since
        folder.create(self.place, record, arrays, {})
        self._created = True
