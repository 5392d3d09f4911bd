"""Sentences on the machine: its learning, its damage and repair, and the project that it is in."""

from collections.abc import Iterable, Mapping
from typing import Any

from mark1.console.narration.figures import (
    cards_learned,
    got_worse,
    joined,
    percent,
    score,
    scored_cards,
    signed,
)
from mark1.console.session import Session
from mark1.console.setup import damage_in
from mark1.console.trials import training_would_help
from mark1.console.workspace import Project, Workspace
from mark1.durations import in_words
from mark1.report.wording import learning_seconds
from mark1.text import counted

_GOOD_ESTIMATE = 0.8


def how_to_teach(session: Session, again: bool = False) -> str:
    if session.empty_classes:
        return f"Draw an example of “{session.empty_classes[0]}”, and press its Add card."
    button = "Next mistake" if session.setup.by_hand else "Run"
    return f"Press {button} to teach it again." if again else f"Press {button} to teach it."


def at_rest(session: Session) -> str:
    if not session.knows_nothing:
        return joined(score(session), "Draw on the card, or drop a picture on it.")
    return (
        f"None of the {session.run.weights.size:,} pots has been turned, so the machine knows "
        f"nothing. {how_to_teach(session)}"
    )


def under_way(session: Session, hurry: bool) -> str:
    return joined(
        f"The machine is practising on {counted(session.deck_size, 'card')}.",
        score(session, "now gets"),
        "You need not wait: draw on the card" + (", or choose Flat out." if hurry else "."),
    )


def paused(session: Session) -> str:
    return joined("The machine has paused.", score(session), "Draw on the card, or let it go on.")


def ended(session: Session, patience: int | None, before: float | None, restarted: bool) -> str:
    """`patience` is the epochs that did no better, if that ended it. `before` is its old score."""
    state, last = session.run.state, session.run.curve[-1]
    if got_worse(session, before) and not restarted:
        return joined(
            f"Training made it worse: it got {percent(before)}.",
            score(session, "now gets"),
            cards_learned(session) if session.rendered else "",
            "Undo takes the training back.",
        )
    if state.before_end:
        how = f"After epoch {last.epoch:,}, each pot was turned to the mean of all its places."
    elif patience:
        how = f"It has learned what it can: {patience} more epochs did no better{_why(session)}."
    elif last.corrections:
        return joined(
            f"Epoch {last.epoch:,}, a pass through all {counted(session.deck_size, 'card')}, had "
            f"{counted(last.errors, 'wrong answer')} and "
            f"{counted(last.corrections, 'correction')}.",
            score(session),
        )
    else:
        how = f"Epoch {last.epoch:,} needed no correction: it has learned its cards."
    if session.setup.own:
        return joined(how, score(session), _on_new_cards(session), _on_examples(session, restarted))
    if session.given:
        return joined(how, score(session), cards_learned(session))
    taken = in_words(learning_seconds(session.run))
    return joined(
        how, score(session), f"The real machine would have taken {taken}. Now draw one of your own."
    )


def no_mistake(session: Session) -> str:
    return joined(
        f"No mistake is left among its {counted(session.deck_size, 'card')}.",
        score(session),
        "Now draw one of your own.",
    )


def _why(session: Session) -> str:
    if session.run.config.training.rule in ("hebb", "gamma"):
        return ", and this rule never ends by itself"
    if damage_in(session.run.config) != session.notes.sound:
        return ". With this damage, it may never be sure of every card"
    return ""


def _on_new_cards(session: Session) -> str:
    if not session.notes.estimate:
        return "To tell how it does on new cards, it needs two examples of each class, and Run."
    right, tried = session.notes.estimate
    trial = f"Tried on examples that it had not seen, it got {right:,} of {tried:,} right"
    if right >= _GOOD_ESTIMATE * tried:
        return f"{trial}."
    return f"{trial}: add more examples, or make the classes differ more."


def _on_examples(session: Session, restarted: bool) -> str:
    framing = session.run.config.optics.framing
    blanks = len(session.examples.pictures) - len(session.given)
    return joined(
        f"For the framing {framing} it started again: Undo goes back." if restarted else "",
        f"It leaves out {counted(blanks, 'blank example')}." if blanks else "",
    )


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
