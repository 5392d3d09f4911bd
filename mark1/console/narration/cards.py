"""Sentences on one card: its four phases, its answer, and its correction."""

import numpy as np

from mark1.array import Array
from mark1.console.by_hand import LIT
from mark1.console.narration.figures import joined, score, signed
from mark1.console.narration.learning import how_to_teach
from mark1.console.practice import cost_too_much
from mark1.console.session import Session
from mark1.console.stepper import Card
from mark1.hardware.units import NO_ANSWER
from mark1.report.wording import unit_names
from mark1.runs.run import Run
from mark1.text import counted


def about(card: Card, session: Session) -> str:
    phases = {"expose": _exposed, "sum": _summed, "decide": _decided, "turn": _turned}
    return phases.get(card.phase, _seen)(card, session)


def after_telling(told: Card, now: Card, session: Session, accuracy: float | None) -> str:
    turned, says = _turned(told, session), _named(session.run, now.answer)
    again = f"Press {_named(session.run, told.label)} once more, and it will practise"
    if now.answer != told.label:
        return f"{turned} It still says {says}. {again} this card."
    if cost_too_much(session, accuracy):
        return joined(
            f"Now it says {says}, but the correction has upset other cards.",
            score(session),
            f"{again} them all.",
        )
    return turned if told.answer == told.label else f"{turned} Now it says {says}."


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
    return f"A card of {_named(session.run, card.label)} is shown. {path}"


def _summed(card: Card, session: Session) -> str:
    assert card.sums is not None
    run, sums = session.run, list(map(signed, card.sums))
    named = [" ".join(pair) for pair in zip(unit_names(run), sums, strict=True)]
    named = named[::-1] if run.machine.units.binary else named  # as the panel shows them
    if session.knows_nothing:
        result = ". Every pot is at zero, so they show only the circuit's own small errors"
        result = result if set(sums) != {"0"} else ". Every pot is at zero, and so is every sum"
    else:
        result = f": {sums[0]}" if len(sums) == 1 else f": {', '.join(named)}" * (len(sums) <= 3)
    return (
        f"Each lit {'A-unit' if run.config.plugboard.a_units else 'photocell'} sends a current "
        f"through its pot. The currents add up on the meter{'s' * (len(sums) > 1)}{result}."
    )


def _why(sums: Array, session: Session) -> str:
    if session.knows_nothing:
        return "Every pot is at zero, so the machine can only guess: it"
    if len(sums) == 1:
        just = "just " * (signed(sums[0]) == "0")
        return f"The sum is {f'{just}above' if sums[0] > 0 else 'not above'} zero, so the machine"
    if session.run.machine.units.binary:
        bits = "".join("1" if value > 0 else "0" for value in sums[::-1])
        return f"A sum above zero is a 1. From the left the lamps spell {bits}, so the machine"
    close = len(set(map(signed, np.sort(sums)[-2:]))) == 1
    return f"The largest sum wins{', by less than one step' * close}, so the machine"


def _decided(card: Card, session: Session) -> str:
    assert card.sums is not None
    said = f"{_why(card.sums, session)} says {_named(session.run, card.answer)}."
    if card.label is None:
        return said
    if card.answer == card.label:
        return f"{said} That is right{', by luck' * session.knows_nothing}."
    return f"{said} That is wrong: the card is {_named(session.run, card.label)}."


def _turned(card: Card, session: Session) -> str:
    run, right = session.run, card.answer == card.label
    training = run.config.training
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
        return f"{said} If that is wrong, tell it the right answer."
    return said if card.answer == card.label else f"{said} Under “Try it”, you can tell it so."
