"""What a lesson says, and the page that is made of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mark1.config import as_typed
from mark1.report.figures import Plot
from mark1.report.pages import render
from mark1.text import typed

Figures = dict[str, Any]
"""A lesson's measurements, as `--json` prints them."""

WORDS = {
    "card": "one example that is shown to the machine",
    "deck": "a set of cards",
    "unseen card": "a card that the machine was not trained on",
    "photocell": "a light sensor, or cell, that looks at one small square of the card",
    "retina": "the grid of photocells",
    "pot": "a knob that the machine can turn",
    "weight": "the number that a pot is turned to",
    "bias": "a pot whose input is always on",
    "unit": "a part that adds up its inputs, and answers by the sum",
    "A-unit": "a detector that is wired to a few inputs, and never learns",
    "correction": "one turn of the pots, to do better on a card",
    "epoch": "one pass through the whole deck",
    "accuracy": "the share of cards that are answered rightly",
    "end stop": "the place beyond which a pot cannot turn",
    "backlash": "the slack that a motor takes up when it changes direction",
    "sampling error": "how far luck alone can move a count",
}
"""A page explains those that it uses, and its first screen does without the machine's own."""


class Check(NamedTuple):
    """What a theorem or a source predicts, and what the machine did."""

    prediction: str
    measured: str
    held: bool
    source: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    words: bool = False
    """Whether the cells are words, which are set flush left."""
    confusion: bool = False
    """Whether it counts true classes by answers, so that its diagonal is right."""


class Section:
    """A heading, then paragraphs, tables and plots in the order given."""

    def __init__(self, heading: str, *parts: str | Table | Plot | None) -> None:
        self.heading, self.parts = heading, [part for part in parts if part]


@dataclass(frozen=True)
class Findings:
    opening: str
    first_plot: Plot
    """These two share the first screen with the question."""
    sections: Sequence[Section]
    checks: Sequence[Check]
    observations: Sequence[str]
    """What was measured, and nothing predicted."""
    answer: str
    """The lesson's question answered, in a sentence or two."""
    questions: Sequence[str]
    """For pupils."""
    caveats: Sequence[str]
    """What is assumed, or differs from the historical report."""

    @property
    def plots(self) -> list[Plot]:
        parts = (part for section in self.sections for part in section.parts)
        return [self.first_plot, *(part for part in parts if isinstance(part, Plot))]

    def texts(self) -> Iterator[str]:
        yield from (self.opening, self.answer, *self.observations, *self.questions, *self.caveats)
        yield from (f"{check.prediction} {check.measured}" for check in self.checks)
        yield from (plot.caption for plot in self.plots)
        for section in self.sections:
            yield from (part for part in section.parts if isinstance(part, str))


def only_if(shown: object, sentence: str) -> str:
    """The sentence if this run bears it out, and else nothing."""
    return sentence if shown else ""


def lesson_page(
    findings: Findings,
    *,
    name: str,
    title: str,
    question: str,
    seed: int,
    changes: Mapping[str, Any],
    changes_in_words: Sequence[str],
) -> str:
    text = " ".join(findings.texts())
    used = [word for word in WORDS if re.search(rf"(?<![\w-]){word}s?\b", text, re.IGNORECASE)]
    sets = [
        word for key, value in changes.items() for word in ("--set", f"{key}={as_typed(value)}")
    ]
    return render(
        "lesson.html",
        title=title,
        question=question,
        changes=changes_in_words,
        words={word: WORDS[word] for word in used},
        command=typed(["mark1", "lesson", name, "--seed", str(seed), *sets]),
        **vars(findings),
    )
