"""How the console writes a figure. Sentences, read-outs, meters and the chart all use these."""

import math

from mark1.console.session import Session
from mark1.console.snapshot import Estimate, Summary
from mark1.text import counted

MOST_COST = 0.03
"""A score that falls by more than this has got worse."""


def percent(share: float | None) -> str:
    """Rounded down, so that 100% means every card."""
    return "—" if share is None else f"{math.floor(share * 100 + 1e-9)}%"


def signed(steps: float) -> str:
    return f"{round(steps):+,}".replace("-", "−") if round(steps) else "0"


def scored_cards(session: Session) -> str:
    if not session.unseen:
        return "our examples"
    return f"{session.run.history.new_cards} cards"


def score(session: Session, verb: str = "gets") -> str:
    """A sentence, or nothing if there are no cards to score it on."""
    accuracy = session.accuracy()
    if accuracy is None:
        return ""
    return f"It {verb} {percent(accuracy)} of {scored_cards(session)} right."


def got_worse(session: Session, before: float | None) -> bool:
    return (session.accuracy() or 0) < (before or 0) - MOST_COST


def estimated(estimate: Estimate) -> str:
    """By the rule of succession, so that four right out of four do not promise 100%."""
    return f"about {percent((estimate.right + 1) / (estimate.tried + 2))}"


def cards_learned(session: Session) -> str:
    """Of those that people gave, if there are any."""
    learned, given = len(session.learned()), len(session.given)
    if not given:
        return ""
    return f"It has learned {learned:,} of the {counted(given, 'card')} that it was given."


def listed_score(summary: Summary) -> str:
    if summary.accuracy is None:
        return "no score yet"
    if not summary.own:
        return f"{percent(summary.accuracy)} right"
    words = f"{percent(summary.accuracy)} of its examples"
    return f"{words}, {estimated(summary.estimate)} of new cards" if summary.estimate else words


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
