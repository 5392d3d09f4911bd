"""How the console writes a figure. Sentences, read-outs, meters and the chart all use these."""

import math

from mark1.console.session import Session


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
    if (accuracy := session.accuracy()) is None:
        return ""
    return f"It {verb} {percent(accuracy)} of {scored_cards(session)} right."


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
