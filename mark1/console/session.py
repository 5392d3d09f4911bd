"""One machine in use: its run, its decks, and the notes that are kept on it."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, cast

import numpy as np

from mark1.array import Array
from mark1.cards import Deck, Ink, frame
from mark1.cards.ink import BLANK
from mark1.config import Config
from mark1.console.by_hand import HandCorrection, ways_to_correct
from mark1.console.chart import ChartPoint
from mark1.console.decks import rendered_deck, teachable, with_cards
from mark1.console.examples import MOST_EXAMPLES, Examples, Picture
from mark1.console.records import Notes, StoredMachine, Taught
from mark1.console.setup import LARGEST_RETINA, Setup
from mark1.console.stepper import Card, Stepper
from mark1.errors import InputError
from mark1.hardware.inference import AddUp, pot_inputs, read
from mark1.runs.blanks import answers_blanks
from mark1.runs.history import History, Origin, Remark, SetByHand
from mark1.runs.input_spec import InputSpec
from mark1.runs.run import Run, mount, timeline
from mark1.training.events import EpochEnded

MOST_POTS = 20_000
_MARKS_THAT_JOIN = ("by hand", "board", "examples")
_SHARE_OF_WEIGHT = 0.02


class Session:
    """`examples` are its deck if `notes` names classes. Otherwise its cards are rendered."""

    def __init__(
        self,
        run: Run,
        notes: Notes,
        examples: Examples,
        given: Mapping[str, Any],
        taught: Taught = (),
    ) -> None:
        _check_drawable(run)
        self.run, self.notes, self.taught, self._given = run, notes, taught, given
        self.replaces: str | None = None
        """The machine that it has just taken over from, for the sake of another framing."""
        self.unseen: Deck | None = None
        """Cards that only measure it. They are never dealt, so nobody can teach it one."""
        self._load_decks(examples)
        _warm_up(run.config, run.input_spec.labels)
        if not notes.chart.points:
            notes.chart.add(ChartPoint(0, None if run.curve else self.accuracy()))
            for ended in run.curve:
                if notes.chart.wants(ended.epoch):
                    self._draw(ended, ended.test_accuracy)

    @classmethod
    def untrained(cls, setup: Setup, name: str, examples: Examples, seed: int) -> "Session":
        labels = examples.labels if setup.own else setup.config.cards.classes
        run = Run(setup.config, InputSpec(labels=labels), seed)
        run.history = History(past=(SetByHand(),)) if setup.own else History(Origin(rendered=True))
        notes = Notes(name=name, cards=setup.cards, class_ids=examples.ids if setup.own else ())
        return cls(run, notes, examples, setup.given)

    def stored(self) -> StoredMachine:
        return StoredMachine.of(self.run, self.notes, self.taught, self.accuracy())

    @property
    def setup(self) -> Setup:
        return Setup(self.run.config, self.notes.cards, self._given)

    @property
    def knows_nothing(self) -> bool:
        return not self.run.machine.pots.shafts.any()

    def accuracy(self) -> float | None:
        """The one score: on unseen cards or, with the pupils' own classes, on their examples."""
        return self._scored.score().accuracy if self._scored else None

    # Cards

    def look(
        self,
        ink: Ink,
        label: int | None = None,
        picture: Picture | None = None,
        add_up: AddUp | None = None,
    ) -> Card:
        return answer_to(self.run, ink, label, picture, add_up)

    def cards_to_learn(self) -> Deck:
        if self.empty_classes or self.deck is None:
            raise InputError(
                f"“{self.empty_classes[0]}” has no examples, so the machine cannot learn it. "
                "Under “Our classes”, add some to each class."
            )
        return self.deck

    def card_at(self, place: int) -> tuple[Ink, int]:
        deck = self.cards_to_learn()
        return cast(Ink, deck.cards[place]), int(self.run.input_spec.classes(deck)[place])

    # Training

    def stepper(self, **options: Any) -> Stepper:
        """Training on the deck. `options` are those of `Timeline`."""
        deck, state, length = self.cards_to_learn(), self.run.state, self.run.config.training.epochs
        self.notes.touched, self.notes.correction = True, None
        training = timeline(
            self.run,
            mount(self.run, deck),
            # A rule with a closing turn needs an end to come to.
            epochs=(state.epochs // length + 1) * length if state.rule.at_end else math.inf,
            examine=self.accuracy if self.unseen else None,
            rest_if_converged=False,
            **options,
        )
        return Stepper(self.run, training, cast(list[Ink], deck.cards))

    def one_card(self, ink: Ink, label: int, **options: Any) -> Stepper:
        """A single presentation of a card from outside the deck."""
        if self.run.state.before_end:
            self.run.state.forget_the_rule()  # or more epochs would undo this correction
        self.notes.touched, self.notes.correction = True, None
        self._steered()
        alone = mount(self.run, Deck.from_inks([ink], [self.run.labels[label]]))
        training = timeline(self.run, alone, epochs=0, **options)
        training.slip_in(framed(self.run, ink)[0], label)
        return Stepper(self.run, training, [ink])

    def correct_now(self, card: Card) -> None:
        """For a rule that waits for the epoch's end: a card that is told has none to wait for."""
        run, step = self.run, self.run.config.training.step
        # Such a rule leaves small weights, which its whole step would swamp.
        step = min(step, np.abs(run.weights).max() * _SHARE_OF_WEIGHT) or step
        drive = step * ways_to_correct(card.sums, run.machine.units.targets[card.label])
        if drive.any():
            card.drive = drive
            run.machine.turn(np.outer(drive, card.inputs))

    def record(self, ended: EpochEnded) -> None:
        self._draw(ended, self.accuracy())

    # Interfering

    def refit(self, settings: Mapping[str, Any]) -> None:
        """Keep the shafts where they are, on other hardware."""
        self.run, self.notes.correction = self.run.changed(settings), None
        self._mount()

    def leave(self, time: str, conditions: Mapping[str, Any]) -> None:
        """Let the machine stand, with settings that hold for that time only."""
        usual = self.run.config.flat()
        self.run = self.run.changed(conditions, after=time)
        self.refit({key: usual[key] for key in conditions})

    def turn_knob(self, unit: int, pot: int, steps: float) -> None:
        units, pots = self.run.machine.size
        if not (0 <= unit < units and 0 <= pot < pots):
            raise InputError("This machine has no such knob.")
        shafts = self.run.machine.pots.shafts[:, :pots].copy()
        shafts[unit, pot] += steps
        self.run.weights, self.notes.touched = shafts, True
        self.mark("by hand", "Knobs were turned by hand.")

    def begin_correction(self, place: int) -> None:
        ink, label = self.card_at(place)
        card, targets = self.look(ink, label), self.run.machine.units.targets[label]
        assert card.sums is not None and card.answer is not None
        self.notes.correction = HandCorrection.of(
            place, card.answer, card.inputs, card.sums, targets
        )

    def add_to_deck(self, cards: Iterable[tuple[Picture, int]]) -> None:
        """A picture that is there already takes its new class."""
        taught = tuple((dict(self.taught) | dict(cards)).items())
        if len(taught) > MOST_EXAMPLES:
            raise InputError(
                f"A deck takes up to {MOST_EXAMPLES:,} more cards. Reset gives a new deck."
            )
        self.taught = taught
        self._load_rendered()

    def take_up(self, examples: Examples) -> None:
        """Follow a change to the examples, or to the names of the classes."""
        cards = self.deck.cards if self.deck else ()
        self._load_decks(examples)
        if cards != (self.deck.cards if self.deck else ()):
            self.notes.correction = None
        self.mark("examples")

    def rebuild(self, run: Run, examples: Examples) -> None:
        """Go on as `run`, which looks at the same examples in its own way."""
        self._move_to(run)
        self._load_decks(examples)
        self.mark("examples")

    def mark(self, word: str, sentence: str | None = None) -> None:
        """Note an interference: a `word` on the chart, and a `sentence` for the report."""
        chart, epochs = self.notes.chart, self.run.state.epochs
        if word in _MARKS_THAT_JOIN and chart.points[-1].mark == word:
            chart.points.pop()
        chart.add(ChartPoint(epochs, self.accuracy(), mark=word))
        said = f"After epoch {epochs:,}: {sentence}"
        if sentence and said not in self.run.history.remarks[-1:]:
            self._steered()
            self.run.history = self.run.history.then(Remark(said))

    def _steered(self) -> None:
        if self.run.history.repeatable:
            self.run.history = self.run.history.then(SetByHand())

    def _draw(self, ended: EpochEnded, accuracy: float | None) -> None:
        self.notes.chart.add(ChartPoint(ended.epoch, accuracy, ended.errors, ended.corrections))

    def _load_decks(self, examples: Examples) -> None:
        self.empty_classes: list[str] = []
        self.blanks_left_out = 0
        if not self.notes.class_ids:
            return self._load_rendered()
        run, deck = self.run, examples.deck()
        news: dict[str, Any] = {"labels": examples.labels}
        if deck:
            news["answers_blanks"] = answers_blanks(deck, run.config.optics)
        if (spec := run.input_spec.model_copy(update=news)) != run.input_spec:
            self._move_to(Run(run.config, spec, run.seed))
        self.deck = deck and teachable(deck, run.config.optics)
        self.blanks_left_out = len(examples.pictures) - len(self.deck or ())
        self.empty_classes = [each.name for each in examples.classes if not each.pictures]
        self._mount()

    def _move_to(self, run: Run) -> None:
        run.state.restore(self.run.state.snapshot())
        run.history, self.run = self.run.history, run

    def _load_rendered(self) -> None:
        cards, seed = self.run.config.cards, self.run.seed
        # It is held here because other machines can share a deck only while one holds it.
        self._rendered, self.unseen = rendered_deck(cards, seed), rendered_deck(cards, seed, True)
        brought = [(picture.ink, label) for picture, label in self.taught]
        self.deck = with_cards(self._rendered, brought)
        self._mount()

    def _mount(self) -> None:
        deck = None if self.empty_classes else self.unseen or self.deck
        self._scored = mount(self.run, deck) if deck else None


def framed(run: Run, ink: Ink) -> Array:
    return frame([ink], run.config.optics, run.machine.shape)


def answer_to(
    run: Run,
    ink: Ink,
    label: int | None = None,
    picture: Picture | None = None,
    add_up: AddUp | None = None,
) -> Card:
    """The answer to a card, which changes nothing."""
    seen = framed(run, ink)
    card = Card(ink, label, "look", pot_inputs(run.machine, seen)[0], picture=picture)
    if not ink.blank or (ink is not BLANK and run.input_spec.answers_blanks):
        sums, answers = read(run.machine, seen, add_up)
        card.sums, card.answer = sums[0], int(answers[0])
    return card


def _check_drawable(run: Run) -> None:
    if not run.input_spec.pictures:
        raise InputError("This run reads tables of numbers, and the console shows pictures only.")
    if run.weights.size > MOST_POTS or max(run.machine.shape) > LARGEST_RETINA:
        raise InputError(
            f"The console can draw up to {MOST_POTS:,} pots and {LARGEST_RETINA}×{LARGEST_RETINA} "
            "photocells. Choose a smaller machine, or fewer classes."
        )


@lru_cache(maxsize=32)
def _warm_up(config: Config, labels: tuple[str, ...]) -> None:
    """Have every stage compiled now, on a spare machine, and not at the first press of Run."""
    spare = Run(config, InputSpec(labels=labels))
    # One card under two names is sure to need a correction.
    twins = mount(spare, Deck.from_inks([BLANK, BLANK], spare.labels[:2]))
    timeline(spare, twins, epochs=1, listeners=[lambda event: None]).run()
    timeline(spare, twins, epochs=2).run()
    twins.score()
