"""Training, by the motors or by hand, and taking a change back."""

from typing import Annotated, Literal

from pydantic import Field

from mark1.console.classroom import Classroom
from mark1.console.narration import at_rest, joined, score, signed
from mark1.console.orders import order
from mark1.console.playback import Pace
from mark1.console.session import Session
from mark1.console.setup import RULE, RULE_WORDS
from mark1.console.stepper import Phase
from mark1.errors import InputError

_NEXT_PHASE: dict[Phase, Phase] = {
    "look": "expose",
    "expose": "sum",
    "sum": "decide",
    "decide": "turn",
}


@order()
def run(room: Classroom) -> None:
    room.playback.start("run")


@order()
def pause(room: Classroom) -> None:
    room.playback.pause()


@order()
def pace(room: Classroom, pace: Pace) -> None:
    room.playback.set_pace(pace)
    room.workspace.index.pace = pace


@order("stepping", joins=True)
def step(room: Classroom, by: Literal["phase", "card", "epoch"]) -> str | None:
    """What is on the card comes before the deck: a correction by hand, or a drawing."""
    playback, held, correction = room.playback, room.playback.held, room.session.notes.correction
    if correction and correction.to_do and (playback.correcting or not held):
        return _step_knob(room, *correction.to_do[0])
    if by == "epoch":
        playback.start("epoch")
    elif by == "phase" and held and held.sums is not None and held.phase != "turn":
        playback.motion = None
        playback.say(None)
        held.phase = _NEXT_PHASE[held.phase]
        if held.phase == "turn" and held.label is not None:
            return playback.correct(held, held.label)
    else:
        playback.step(whole_card=by == "card")
    return None


@order("Reset")
def reset(room: Classroom) -> str:
    room.playback.motion = None
    room.session.restart()
    return joined(at_rest(room.session), "Undo brings back what it had learned.")


@order("the change of rule")
def choose_rule(room: Classroom, rule: str) -> str | None:
    session = room.session
    if rule == session.run.config.training.rule:
        return None
    session.refit({RULE: rule})
    if not session.knows_nothing:
        session.mark(rule, f"It went on by the {rule} rule.")
    return joined(f"It goes on by the {rule} rule.", RULE_WORDS.get(rule, ""))


@order("turning a knob")
def turn_knob(
    room: Classroom, unit: int, pot: int, steps: Annotated[float, Field(ge=-1e9, le=1e9)]
) -> str:
    room.session.turn_knob(unit, pot, steps)
    said = f"You turned a knob by hand, to {signed(room.session.run.weights[unit, pot])}."
    return joined(said, score(room.session), "Undo turns it back.")


@order("Next mistake")
def next_mistake(room: Classroom) -> str | None:
    """A correction that is not finished comes first."""
    if not room.session.setup.small:
        raise InputError("There are too many knobs to turn by hand. Start a project By hand.")
    room.playback.pause()
    room.playback.clear()
    if room.playback.correcting or room.session.begin_correction():
        return None
    said = f"No mistake is left among its {room.session.deck_size:,} cards."
    return joined(said, score(room.session), "Now draw one of your own.")


@order("a correction by hand", joins=True)
def step_knob(room: Classroom, unit: int, pot: int, or_next: bool = False) -> str | None:
    """A knob that waits for no step is left alone. With `or_next`, the next that waits has it."""
    correction = room.session.notes.correction
    to_do = correction.to_do if correction else []
    if (unit, pot) in to_do:
        return _step_knob(room, unit, pot)
    return _step_knob(room, *to_do[0]) if to_do and or_next else None


@order()
def undo(room: Classroom) -> str:
    action = room.project.to_undo
    if not action:
        raise InputError("There is nothing to undo in this project.")
    return joined(f"Undone: {action}.", _go_to(room, room.project.index.place - 1))


@order()
def redo(room: Classroom) -> str:
    action = room.project.to_redo
    if not action:
        raise InputError("There is nothing to redo.")
    return joined(f"Done again: {action}.", _go_to(room, room.project.index.place + 1))


def _go_to(room: Classroom, place: int) -> str:
    session = Session.of(room.project.steps[place].snapshot)
    room.project.go_to(place, session.summary())
    room.playback.take_up(session)
    return score(session)


def _step_knob(room: Classroom, unit: int, pot: int) -> str | None:
    session, correction = room.session, room.session.notes.correction
    assert correction
    session.step_knob(unit, pot)
    if correction.to_do:
        return None
    room.playback.hold(*session.card_at(correction.card))
    card = room.playback.card
    said = "Now that card is right." if card.answer == card.label else "That card is wrong still."
    return joined("Every lit knob is turned.", said, score(session), "Press Next mistake.")
