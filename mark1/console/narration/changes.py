"""Sentences on damage and repair, and on going from one project to another."""

from collections.abc import Iterable, Mapping
from typing import Any

from mark1.console.narration.figures import joined, percent, score, scored_cards, signed
from mark1.console.narration.learning import at_rest, how_to_teach
from mark1.console.project import Project
from mark1.console.session import Session
from mark1.console.setup import damage_in
from mark1.console.trials import training_would_help
from mark1.console.workspace import Workspace
from mark1.text import counted


def compared(session: Session, before: float | None) -> str:
    after = session.accuracy()
    if before is None or after is None:
        return ""
    if percent(before) == percent(after):
        return score(session, "still gets")
    return (
        f"It got {percent(before)} of {scored_cards(session)} right, and now gets {percent(after)}."
    )


def broken_parts(session: Session) -> list[str]:
    """The settings that mending would change."""
    now = damage_in(session.run.config)
    return [key for key, value in session.notes.sound.items() if now[key] != value]


def hardware(session: Session, keys: Iterable[str]) -> str:
    """The state of the parts that these settings are about."""
    machine, pots = session.run.machine, session.run.config.pots
    sentences = {
        "pots.levels": "The wipers slide freely."
        if pots.levels == "off"
        else f"Each pot has {pots.levels} taps.",
        "pots.motion": "The pots are ratchets, which forget a turn too small to reach the next tap."
        if pots.motion == "ratchet"
        else "The shafts are smooth, and remember a turn too small to reach the next tap.",
        "pots.limit": "There are no end stops."
        if pots.limit == "off"
        else f"The end stops are at ±{pots.limit:g} steps.",
        "retina.dead": f"Photocells pulled out: {machine.dead_cells.sum():,} of {machine.cells:,}.",
        "pots.stuck": f"Motors jammed: {machine.stuck.sum():,} of {machine.stuck.size:,}.",
    }
    return joined(*(sentences[key] for key in keys))


def damaged(session: Session, what: str, before: float | None, settings: Mapping[str, Any]) -> str:
    """`settings` are those that the damage changed."""
    if settings.get("pots.stuck") and not session.knows_nothing and not session.setup.by_hand:
        advice = (
            "A jammed pot holds its weight, but cannot learn. To see that, press Reset, then Run."
        )
    elif settings.get("pots.motion") == "ratchet" and not session.knows_nothing:
        advice = "That hurts only in learning, with few taps. Choose 3, and press Reset, then Run."
    else:
        advice = _advice(session) if _fell(session, before) else ""
    return joined(what, compared(session, before), advice)


def mended(session: Session, before: float | None) -> str:
    if session.knows_nothing:
        return joined("The parts are mended.", how_to_teach(session))
    if _fell(session, before):
        why = f"It had learned to do without the broken parts. {_advice(session)}"
    elif percent(before) == percent(session.accuracy()):
        why = "Mending turns no pot: only training brings back lost weights."
    else:
        why = ""
    return joined("The parts are mended.", compared(session, before), why)


def nothing_to_mend(session: Session) -> str:
    return joined(
        "No part is broken, so there is nothing to mend. Weights that have drifted come back only "
        "by training, or by Undo.",
        score(session),
    )


def knob_turned(session: Session, weight: float) -> str:
    return joined(
        f"You turned a knob by hand, to {signed(weight)}.", score(session), "Undo turns it back."
    )


def opened(project: Project, session: Session) -> str:
    lost = counted(len(project.lost), "damaged file")
    return joined(
        f"This is “{project.name}”.",
        f"It has had to leave out {lost}." if project.lost else "",
        at_rest(session),
    )


def came_back(workspace: Workspace, project: Project, session: Session) -> str:
    others = len(workspace.listed()) - 1
    return joined(
        "Welcome back.",
        opened(project, session),
        f"Under Projects you will find {counted(others, 'other')}." if others else "",
    )


def _advice(session: Session) -> str:
    if training_would_help(session):
        return how_to_teach(session, again=True)
    return "In a trial, more training did not help."


def _fell(session: Session, before: float | None) -> bool:
    after = session.accuracy()
    return (after or 0) < (before or 0) and percent(after) != percent(before)
