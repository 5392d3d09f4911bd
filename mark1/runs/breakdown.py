"""Works out the confusion table, the wrong cards and the drift that a run's report shows."""

from collections.abc import Callable

from mark1.array import Array
from mark1.cards import Deck
from mark1.hardware.inference import cell_signals
from mark1.hardware.machine import Machine
from mark1.report.run_data import Breakdown, Miss
from mark1.runs.scoring import Score

_WAITS = ("1 hour", "1 day", "1 week")
_MISSES_SHOWN = 24
_CELLS_SHOWN = 128 * 128


def break_down(
    machine: Machine,
    deck: Deck,
    ink: Array,
    score_after: Callable[[str], Score],
    *,
    kind: str,
    measured: Score | None = None,
) -> Breakdown:
    """A board's `measured` answers take the place of the simulated pots', which alone can drift."""
    score = measured or score_after("0")
    shown = score.some_wrong(_MISSES_SHOWN)
    return Breakdown(
        cards=kind,
        confusion=score.confusion.tolist(),
        unanswered=score.unanswered.tolist(),
        misses=[
            Miss(
                name=deck.name(card),
                label=score.labels[score.classes[card]],
                answer=score.label_of(score.answers[card]),
                cells=cells.astype(float).round(2).tolist() if len(cells) <= _CELLS_SHOWN else [],
            )
            for card, cells in zip(shown.tolist(), cell_signals(machine, ink[shown]), strict=True)
        ],
        drift={}
        if measured
        else {"now": score.accuracy} | {wait: score_after(wait).accuracy for wait in _WAITS},
    )
