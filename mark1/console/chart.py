"""The strip chart: errors and accuracy by epoch, with a mark wherever somebody interfered."""

from typing import NamedTuple

from pydantic import BaseModel

_POINTS = 120
_EVERY_EPOCH = 30
"""After a mark, this many epochs are all drawn. Then the paper slows, or they would scroll away."""
_SLOWING = 1.2


class ChartPoint(NamedTuple):
    epoch: int
    accuracy: float | None
    errors: int | None = None
    corrections: int | None = None
    mark: str | None = None


class Chart(BaseModel):
    points: list[ChartPoint] = []
    marked_epoch: int = 0

    def wants(self, epoch: int) -> bool:
        since, drawn = epoch - self.marked_epoch, self.points[-1].epoch - self.marked_epoch
        return since <= _EVERY_EPOCH or since >= drawn * _SLOWING

    def add(self, point: ChartPoint) -> None:
        self.points = [*self.points, point][-_POINTS:]
        if point.mark:
            self.marked_epoch = point.epoch

    def up_to(self, now: ChartPoint) -> list[ChartPoint]:
        """The points, ending on the accuracy that the machine has now."""
        return self.points if self.points[-1].accuracy == now.accuracy else [*self.points, now]
