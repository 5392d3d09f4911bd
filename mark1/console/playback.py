"""Run, pause and step at a chosen pace, and know which card and sentence are on show."""

from collections.abc import Callable
from time import monotonic
from typing import Literal, NamedTuple

from mark1.cards import Ink
from mark1.cards.ink import BLANK
from mark1.console.examples import Picture
from mark1.console.narration import cards, learning
from mark1.console.practice import cost_too_much, practise
from mark1.console.rig import Rig
from mark1.console.session import Session
from mark1.console.stepper import Card, Stepper
from mark1.console.stopping import Ending, StoppingRule
from mark1.console.workspace import Workspace
from mark1.training.events import EpochEnded

Pace = Literal["slow", "1", "10", "100", "1000", "max"]
"""A number is machine seconds to a real second. "slow" stops at each phase to be read."""

FRAME_S = 1 / 15
_DRAWING_FRAME_S = 0.2
"""While somebody draws, the page has better things to do than to paint the knobs."""
_READING_S = 3.0
_TELLING_S = 0.35
_LONGEST_DEBT_S, _LONGEST_LEAP_S = 0.2, 1.0
"""Time lost to a busy computer is not made up in a rush."""


class Told(NamedTuple):
    """A card that has been told its class, and the accuracy before that."""

    card: Card
    label: int
    accuracy: float | None


class Playback:
    def __init__(self, workspace: Workspace, rig: Rig, pace: Pace) -> None:
        self._workspace, self._rig, self.pace = workspace, rig, pace
        self._followed = workspace.session
        self.motion: Literal["run", "epoch", "tell"] | None = None
        self.fast_forwards = False
        """Whether a fast pace leaps over the cards between frames, which costs far less."""
        self.said = None
        self.held: Card | None = None
        """A card that somebody holds up. It stays on show while the deck is run through."""
        self._card: Card | None = None
        self._stepper: Stepper | None = None
        self._stopping: StoppingRule | None = None
        self._ending: Ending | Literal["epoch"] | None = None
        self._told: Told | None = None
        self._due_s = 0.0

    @property
    def session(self) -> Session:
        return self._workspace.session

    @property
    def said(self) -> str | None:
        """A sentence on what was last done. Whatever moves a pot replaces or removes it."""
        return self._said

    @said.setter
    def said(self, sentence: str | None) -> None:
        self._said, self._said_s = sentence, monotonic()

    @property
    def correcting(self) -> bool:
        """Whether the card on show is one whose knobs a pupil has yet to turn."""
        correction = self.session.notes.correction
        return bool(correction and correction.to_do and not self.held)

    @property
    def card(self) -> Card:
        """The card on show."""
        if self.correcting and (correction := self.session.notes.correction):
            return self._look(*self.session.card_at(correction.card))
        return self.held or self._card or self._look(BLANK)

    def sentence(self) -> str:
        session = self.session
        if self.correcting:
            return cards.instruction(session)
        if self.said:
            return self.said
        lingering = self._due_s > monotonic() + 1  # as a trainer by hand does over each card
        if self.motion in ("run", "epoch") and not (self.held or self._watched() or lingering):
            return learning.under_way(session, hurry=self.motion == "run" and self.pace != "max")
        if self.held or self._card:
            return cards.about(self.card, session)
        return learning.at_rest(session)

    def hold(self, ink: Ink, label: int | None = None, picture: Picture | None = None) -> None:
        self.held, self.said = self._look(ink, label, picture), None
        if self._watched():
            self.motion = None

    def hold_frame(self, picture: Picture) -> None:
        """A webcam's frame, which nobody asked for, leaves the last sentence time to be read."""
        if self.said and monotonic() < self._said_s + _READING_S:
            self.held = self._look(picture.ink, picture=picture)
        else:
            self.hold(picture.ink, picture=picture)

    def clear(self) -> None:
        self.held = self.said = None
        if not self.motion:
            self._card = self._stepper = None

    def step(self, whole_card: bool) -> None:
        stepper = self._training()
        self.motion = self.held = self.said = None
        stepper.finish_card() if whole_card else stepper.next_phase()
        self._took(stepper)

    def start(self, motion: Literal["run", "epoch"]) -> None:
        self._training()
        self.motion, self.said, self._due_s = motion, None, monotonic()
        self.held = self._stopping = None

    def pause(self) -> None:
        if self.motion and not (self.held or self._watched()):
            self.said = learning.paused(self.session)
        self.motion = None

    def set_pace(self, pace: Pace) -> None:
        self.pace, self._due_s = pace, monotonic()
        if self._watched():
            self.held = None

    def tell(self, card: Card, label: int) -> None:
        """Show one correction. If it fails or costs too much, the next press practises."""
        session, told = self.session, self._told
        again = told and told.card.ink is card.ink and told.label == label
        if told and again and (card.answer != label or cost_too_much(session, told.accuracy)):
            if shown := practise(session, [(card.ink, label)], told.accuracy):
                if card.picture and not session.setup.own:
                    session.add_to_deck([(card.picture, label)])
                session.mark("practice", "It practised a card that was held up, among the others.")
            self.motion = None
            self.changed(learning.practised(session, label, shown))
            return
        self._told = Told(card, label, session.accuracy())
        self._stepper = session.one_card(card.ink, label, **self._rig.options())
        self.motion, self._due_s = "tell", monotonic()
        self.held = self.said = None
        self._go_on_telling()

    def finish_telling(self) -> None:
        while self.motion == "tell":
            self._go_on_telling()

    def changed(self, said: str | None) -> None:
        """Follow a change to the machine, or to another. A card in hand is presented again."""
        if self._followed is not self.session:
            in_hand = self.held.picture if self.held else None
            self._followed, self.motion, self.held, self._card = self.session, None, None, None
            self._rig.catch_up()
            if in_hand and not self.correcting:
                self.hold(in_hand.ink, picture=in_hand)
        else:
            self._rig.catch_up()
            self._look_again()
        self._stepper = self._stopping = self._told = None
        if self.session.empty_classes:
            self.motion = None
        self.said = None if self.motion else said

    def rest_s(self) -> float:
        """How long there is nothing to do."""
        return min(max(0.0, self._due_s - monotonic()), 0.25) if self.motion else 0.25

    def advance(self, wanted_elsewhere: Callable[[], bool]) -> bool:
        """Do what is due, for one frame at most. False if nothing was."""
        now = monotonic()
        if not self.motion or now < self._due_s:
            self._rig.heartbeat()
            return False
        if self.motion == "tell":
            self._go_on_telling()
            return True
        stepper, machine = self._training(), self.session.run.machine
        self.said = None

        # Somebody who is drawing needs the computer more than training does.
        until_s = now + (FRAME_S / 4 if self.held and self.motion == "run" else FRAME_S)

        def enough() -> bool:
            return wanted_elsewhere() or monotonic() > until_s

        if self.motion == "epoch" or self.pace == "max":
            self._due_s = now
            stepper.rush(enough)
            stepper.finish_card()  # to have a true card to show
        elif self.pace == "slow":
            stepper.next_phase()
            self._due_s = now + _READING_S
        elif self.fast_forwards and self.pace in ("100", "1000"):
            self._due_s, began_us = max(self._due_s, now - _LONGEST_LEAP_S), machine.clock_us
            us_per_s = 1e6 * int(self.pace)
            stepper.rush(enough, began_us + int((now + FRAME_S - self._due_s) * us_per_s))
            stepper.finish_card()
            self._due_s += (machine.clock_us - began_us) / us_per_s
        else:
            self._due_s = max(self._due_s, now - _LONGEST_DEBT_S)
            while self._due_s < now + FRAME_S and not stepper.ended:
                began_us = machine.clock_us
                stepper.finish_card()
                self._due_s += (machine.clock_us - began_us) / 1e6 / int(self.pace)
                if enough():
                    break
        if self.held:
            self._due_s = max(self._due_s, now + _DRAWING_FRAME_S)
        self._took(stepper)
        if self.held or not self.motion:
            self._look_again()
        return True

    def _watched(self) -> bool:
        """Whether the cards go by slowly enough to be followed one by one."""
        return self.motion == "run" and self.pace in ("slow", "1")

    def _training(self) -> Stepper:
        if self._stepper is None:
            self._stepper = self.session.stepper(on_epoch=self._epoch_ended, **self._rig.options())
        self._told = None
        if self._stopping is None:
            mid_epoch = bool(self.session.run.state.tally["place"])
            self._stopping = StoppingRule(len(self.session.cards_to_learn()), mid_epoch)
        return self._stepper

    def _took(self, stepper: Stepper) -> None:
        self._card = stepper.card
        if not stepper.ended:
            return
        session, ending = self.session, self._ending
        if session.run.state.before_end:
            session.mark("mean")
            self.said = learning.closing_turn(session)
        elif ending == "stalled" and self._stopping:
            self.said = learning.stalled(session, self._stopping.patience)
        else:
            self.said = learning.epoch_ended(session)
        self.motion = self._stepper = self._stopping = self._ending = None

    def _epoch_ended(self, ended: EpochEnded) -> None:
        assert self._stepper and self._stopping
        if self.motion == "epoch":
            self._ending = "epoch"
        elif self.motion and not self.session.run.state.rule.at_end:
            self._ending = self._stopping.after(ended)
        if self._ending:
            self._stepper.stop()
        if self._ending or not self.motion or self.session.notes.chart.wants(ended.epoch):
            self.session.record(ended)

    def _go_on_telling(self) -> None:
        stepper, told, session = self._stepper, self._told, self.session
        assert stepper and told
        if (shown := stepper.card) and shown.phase == "turn":
            if shown.drive is not None:
                session.mark("told", "It was corrected on a card that was held up.")
            self.motion = self._stepper = self._card = None
            self.hold(told.card.ink, told.label, told.card.picture)
            self.said = cards.after_telling(shown, self.card, session, told.accuracy)
            return
        stepper.next_phase()
        assert stepper.card
        card = self._card = stepper.card
        card.picture = told.card.picture
        if card.phase == "turn" and session.run.state.rule.after_epoch:
            session.correct_now(card)
            self._rig.catch_up()
        self._due_s = monotonic() + _TELLING_S * (4 if card.drive is not None else 1)

    def _look(self, ink: Ink, label: int | None = None, picture: Picture | None = None) -> Card:
        card = self.session.look(ink, label, picture, self._rig.add_up)
        if card.answer is not None:
            self._rig.light(card.answer)
        return card

    def _look_again(self) -> None:
        """The pots have moved, so the answer on show may be out of date."""
        if card := self.held:
            self.held = self._look(card.ink, card.label, card.picture)
        elif card := self._card:
            self._card = self._look(card.ink, card.label)
