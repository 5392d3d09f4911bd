"""Sentences on damage and repair, and on going from one machine to another."""

from collections.abc import Iterable, Mapping
from typing import Any

from mark1.console.explanations import RULES
from mark1.console.narration.figures import joined, percent, score, scored_cards, signed
from mark1.console.narration.learning import at_rest, how_to_teach
from mark1.console.session import Session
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
            "A jammed pot keeps its weight, but cannot learn. To see that, press Reset, then Run."
        )
    elif settings.get("pots.motion") == "ratchet" and not session.knows_nothing:
        advice = "That hurts only in learning, with few taps. Choose 3, and press Reset, then Run."
    else:
        advice = how_to_teach(session, again=True) if _fell(session, before) else ""
    return joined(what, compared(session, before), advice)


def mended(session: Session, before: float | None) -> str:
    if session.knows_nothing:
        return joined("The parts are mended.", how_to_teach(session))
    if _fell(session, before):
        why = f"It had learned to do without the broken parts. {how_to_teach(session, again=True)}"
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


def arrived(workspace: Workspace, left: Session, found: bool) -> str:
    """On showing another machine than the one that was `left`."""
    session, rule = workspace.session, workspace.session.run.config.training.rule
    put_aside = any(other.notes.name == left.notes.name for other in workspace.others)
    where = f"“{left.notes.name}” is kept under Machines." if put_aside else ""
    if session.knows_nothing:
        return joined(at_rest(session), where)
    if found:
        return joined(f"This is “{session.notes.name}”, as it was left.", score(session), where)
    return joined(f"A copy goes on by the {rule} rule.", RULES.get(rule, ""), where)


def came_back(workspace: Workspace) -> str:
    machines = counted(len(workspace.others) + 1, "machine")
    return joined(
        f"Welcome back. The console kept {machines} and "
        f"{counted(workspace.count_examples(), 'example')}.",
        f"This is “{workspace.session.notes.name}”.",
        score(workspace.session),
    )


def _fell(session: Session, before: float | None) -> bool:
    after = session.accuracy()
    return (after or 0) < (before or 0) and percent(after) != percent(before)
