"""Sentences on one card: its four phases, its answer, and its correction."""

import numpy as np

from mark1.array import Array
from mark1.console.narration.figures import got_worse, joined, score, signed
from mark1.console.narration.machine import how_to_teach
from mark1.console.session import Session
from mark1.console.snapshot import LIT
from mark1.console.stepper import Card
from mark1.hardware.units import NO_ANSWER
from mark1.report.wording import unit_names
from mark1.runs.run import Run
from mark1.text import counted


def about(card: Card, session: Session) -> str:
    phases = {"expose": _exposed, "sum": _summed, "decide": _decided, "turn": _turned}
    return phases.get(card.phase, _seen)(card, session)


def corrected(before: Card, now: Card, session: Session, accuracy: float | None) -> str:
    """On one correction of a card that was held up. `accuracy` is the score before it."""
    run, right = session.run, before.answer == now.label
    said = f"It said {_named(run, before.answer)}, which was {'right' if right else 'wrong'}"
    if now.drive is None:
        return f"{said}, so the motors rest."
    if right:
        said += ", but not firmly enough"
    turned = f"{said}, so the motors turned the lit pots {_ways(now.drive, run)}."
    if now.answer != now.label:
        says = "It still says" if now.answer == before.answer else "Now it says"
        return joined(turned, f"{says} {_named(run, now.answer)}.", how_to_teach(session))
    if got_worse(session, accuracy):
        return joined(turned, "That has upset other cards.", how_to_teach(session, again=True))
    return turned if right else f"{turned} Now it says {_named(run, now.answer)}."


def instruction(session: Session) -> str:
    """What a pupil must do to correct the machine by hand."""
    run, correction = session.run, session.notes.correction
    assert correction
    _, label = session.card_at(correction.card)
    return (
        f"The machine said {_named(run, correction.answer)}, but the card is {_named(run, label)}. "
        f"Turn each lit knob {_ways(np.array(correction.ways), run)} by "
        f"{run.config.training.step:g}: click it, or press Enter. "
        f"{counted(len(correction.to_do), 'knob')} to go."
    )


def corrected_by_hand(card: Card, session: Session) -> str:
    says = _named(session.run, card.answer)
    return joined(
        "Every lit knob is turned.",
        f"Now it says {says}." if card.answer == card.label else f"It still says {says}, for now.",
        score(session),
        "Press Next mistake.",
    )


def _named(run: Run, label: int | None) -> str:
    return "a code that no class has" if label in (None, NO_ANSWER) else f"“{run.labels[label]}”"


def _exposed(card: Card, session: Session) -> str:
    lit, count = int((card.inputs[:-1] > LIT).sum()), len(card.inputs) - 1
    path = (
        f"Through the plugboard, the photocells switch on {lit:,} of the {count:,} A-units."
        if session.run.config.plugboard.a_units
        else f"It lights {lit:,} of the {count:,} photocells, and that is all the machine sees."
    )
    which = "Your card" if card.label is None else f"A card of {_named(session.run, card.label)}"
    return f"{which} is shown. {path}"


def _summed(card: Card, session: Session) -> str:
    assert card.sums is not None
    run, sums = session.run, list(map(signed, card.sums))
    source = "A-unit" if run.config.plugboard.a_units else "photocell"
    said = f"Each lit {source} sends a current through its pot. The currents add up on the meter"
    if len(sums) > 1:
        said += "s"
    if session.knows_nothing and set(sums) == {"0"}:
        return f"{said}. Every pot is at zero, and so is every sum."
    if session.knows_nothing:
        return f"{said}. Every pot is at zero, so they show only the circuit's own small errors."
    if len(sums) == 1:
        return f"{said}: {sums[0]}."
    if len(sums) > 3:
        return f"{said}."
    named = [f"{name} {figure}" for name, figure in zip(unit_names(run), sums, strict=True)]
    if run.machine.units.binary:
        named.reverse()  # as the panel shows them
    return f"{said}: {', '.join(named)}."


def _why(sums: Array, session: Session) -> str:
    if session.knows_nothing:
        return "Every pot is at zero, so the machine can only guess: it"
    if len(sums) == 1:
        above = "just above" if signed(sums[0]) == "0" else "above"
        return f"The sum is {above if sums[0] > 0 else 'not above'} zero, so the machine"
    if session.run.machine.units.binary:
        bits = "".join("1" if value > 0 else "0" for value in sums[::-1])
        return f"A sum above zero is a 1. From the left the lamps spell {bits}, so the machine"
    second, first = map(signed, np.sort(sums)[-2:])
    if first == second:
        return "The largest sum wins, by less than one step, so the machine"
    return "The largest sum wins, so the machine"


def _decided(card: Card, session: Session) -> str:
    assert card.sums is not None
    said = f"{_why(card.sums, session)} says {_named(session.run, card.answer)}."
    if card.close_call:
        said = (
            f"It says {_named(session.run, card.answer)}, but that is a close call. The machine "
            "must pick one of its classes, even for a card that is none of them."
        )
    if card.label is None:
        return said
    if card.answer == card.label:
        luck = ", by luck" if session.knows_nothing else ""
        return f"{said} That is right{luck}."
    return f"{said} That is wrong: the card is {_named(session.run, card.label)}."


def _turned(card: Card, session: Session) -> str:
    run, right = session.run, card.answer == card.label
    training = run.config.training
    if card.label is None:
        return f"Nobody has said what this card is, so the motors rest. {_how_to_tell(session)}"
    if card.drive is None:
        if right:
            return "The answer was right, so the motors rest. There is nothing to correct."
        if run.state.rule.after_epoch:
            return "The mistake is noted. Under this rule the motors wait for the epoch's end."
        return "The answer was wrong by a tie, which this rule lets pass. The motors rest."
    if not right:
        why = "The answer was wrong"
    elif training.rule == "margin":
        why = f"The answer was right, but this rule wants it to win by {training.margin:g} steps"
    elif training.rule in ("hebb", "gamma"):
        why = "This rule drives the answer home even when it was right"
    else:
        why = "The answer was right, but a unit's sum was on the wrong side of zero"
    who = "the trainer turns" if training.rule == "hand" else "the motors turn"
    stops = f" {counted(card.end_stops, 'pot')} hit an end stop." if card.end_stops else ""
    wait = f" Each knob takes {training.hand_s:g} s to find." if training.rule == "hand" else ""
    return (
        f"{why}, so {who} the lit pots {_ways(card.drive, run)}, by up to "
        f"{np.abs(card.drive).max():.2g} steps.{stops}{wait}"
    )


def _ways(drive: Array, run: Run) -> str:
    if len(drive) == 1:
        return "up" if drive[0] > 0 else "down"
    names, ways = np.array(unit_names(run)), []
    for way, chosen in (("up", names[drive > 0]), ("down", names[drive < 0])):
        if len(chosen):
            units = " and ".join(f"“{name}”" for name in chosen)
            ways.append(f"{way} for {units if len(chosen) <= 2 else f'{len(chosen)} units'}")
    return " and ".join(ways)


def _seen(card: Card, session: Session) -> str:
    if card.sums is None:
        return "The card is blank. Draw on it, or drop a picture on it."
    said = _decided(card, session)
    if session.knows_nothing:
        return f"{said} {how_to_teach(session)}"
    if card.label is None:
        return f"{said} {_how_to_tell(session)}"
    return said


def _how_to_tell(session: Session) -> str:
    if session.setup.own:
        return "If it is wrong, add the card to its class."
    return "If it is wrong, press the right answer."
