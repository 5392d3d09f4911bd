"""The class's examples and its named machines: all that the console has."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mark1.console.examples import ExampleClass, Examples, Picture, as_name
from mark1.console.records import Contents, Notes, StoredMachine
from mark1.console.session import Session
from mark1.console.setup import OWN, RULE, Setup
from mark1.errors import InputError
from mark1.runs.run import Run

MOST_MACHINES = 200
LONGEST_MACHINE_NAME = 60


class Workspace:
    """One machine is on show, as `session`. The others are stored.

    A machine on the pupils' own cards names its classes, and machines share a class that they
    both name. A class lasts as long as any machine names it.
    """

    session: Session

    def __init__(self, opening: Setup, seed: int, contents: Contents | None = None) -> None:
        self.opening, self._seed = opening, seed
        self._classes: dict[str, ExampleClass] = {}
        self.others: list[StoredMachine] = []
        """In the order of their last use."""
        self._first_classes = Examples.named("AB")
        self.restore(contents) if contents else self.clear()

    def contents(self) -> Contents:
        return Contents(self._named_classes(), (*self.others, self.session.stored()))

    def restore(self, contents: Contents) -> None:
        self._classes = {each.id: each for each in contents.classes}
        *self.others, shown = contents.machines
        self.session = self._session_of(shown)

    def clear(self) -> None:
        self._classes, self.others = {}, []
        name = self.opening.name()
        self.session = Session.untrained(self.opening, name, self._first_classes, self._seed)

    # Examples

    @property
    def examples(self) -> Examples:
        """The classes of the last machine that worked on the pupils' own."""
        own = [notes for notes in self._notes() if notes.class_ids]
        return self._examples_of(own[-1]) if own else self._first_classes

    def count_examples(self) -> int:
        return sum(len(each.pictures) for each in self._named_classes())

    def set_examples(self, examples: Examples) -> None:
        """Whoever changes the examples wants a machine to work on them. Other classes need a new
        one, and the one before is kept if it was trained."""
        if not self.session.setup.own:
            self.go_to_own()
        self._classes |= {each.id: each for each in examples.classes}
        for notes in self._notes():
            names = [name.casefold() for name in self._examples_of(notes).labels]
            if len(set(names)) < len(names):
                raise InputError(f"“{notes.name}” has a class of that name. Choose another name.")
        if examples.ids == self.session.notes.class_ids:
            self.session.take_up(examples)
        else:
            self._show(self._untrained(self.session.setup, examples), self.session.notes.touched)

    def add_cards(self, cards: Iterable[tuple[Picture, int]]) -> None:
        """Put cards in the deck of the machine on show. Each comes with its class's place."""
        if not self.session.setup.own:
            return self.session.add_to_deck(cards)
        examples = self.examples
        for picture, label in cards:
            examples = examples.with_picture(examples.ids[label], picture)
        self.set_examples(examples)

    def brought(self) -> list[tuple[Picture, int]]:
        """The cards that people have put in the deck of the machine on show."""
        classes = self._examples_of(self.session.notes).classes
        own = [(picture, label) for label, each in enumerate(classes) for picture in each.pictures]
        return own or list(self.session.taught)

    # Machines

    def turned(self, dials: Mapping[str, Any]) -> Setup:
        """The setup on show with these dials turned. The retina of By hand suits no other cards."""
        setup = self.session.setup
        leaving = setup.by_hand and dials.keys() == {"cards"}
        return (self.opening if leaving else setup).turned(dials)

    def go_to(self, setup: Setup, any_rule: bool = False) -> bool:
        """Show the last machine of this kind and return True, or else make one."""
        ids = self.examples.ids if setup.own else ()

        def fits(other: StoredMachine) -> bool:
            kind = Setup(other.record.settings, other.notes.cards)
            return other.notes.class_ids == ids and setup.same_machine(kind, any_rule)

        if found := self.go_back(fits):
            return found
        session = self.session
        if session.setup.same_machine(setup, any_rule=True) and not session.knows_nothing:
            run = session.run.changed({RULE: setup.config.training.rule})
            notes = session.notes.model_copy(deep=True, update={"name": setup.name()})
            notes.touched, notes.correction = False, None
            self._show(Session(run, notes, self.examples, setup.given, session.taught))
        else:
            self._show(self._untrained(setup, self.examples))
        return False

    def go_to_own(self) -> None:
        if not self.go_back(lambda other: bool(other.notes.class_ids)):
            self.go_to(self.turned({"cards": OWN}))

    def go_back(self, fits: Callable[[StoredMachine], bool]) -> bool:
        """Show the last stored machine that `fits`, if there is one."""
        if other := next(filter(fits, reversed(self.others)), None):
            session = self._session_of(other)
            self.others.remove(other)
            self._show(session)
        return other is not None

    def start_again(self, setup: Setup) -> None:
        """Show an untrained machine, and keep this one if it was trained."""
        self._show(self._untrained(setup, self.examples))

    def adopt(self, run: Run, name: str, examples: Examples | None) -> None:
        """Show a run from elsewhere. Its examples, if it has any, become classes of their own."""
        given, own = self.opening.given, not run.history.origin.rendered
        setup = Setup(run.config, OWN if own else None, given)
        setup.address()  # A preset that this mark1 lacks is refused.
        fitting = own and examples and examples.labels == run.input_spec.labels
        classes = examples if examples and fitting else Examples.named(run.labels)
        notes = Notes(name=name, cards=setup.cards, touched=True, class_ids=classes.ids * own)
        session = Session(run, notes, classes, given)
        self._classes |= {each.id: each for each in classes.classes}
        if examples and not fitting:
            self._show(self._untrained(setup.turned({"cards": OWN}), examples))
        self._show(session)

    def show_copy(self, elsewhere: Contents, name: str) -> None:
        """Show the machine that another workspace shows. Its classes are copied too."""
        stored, classes = elsewhere.machines[-1], {each.id: each for each in elsewhere.classes}
        originals = (classes[each] for each in stored.notes.class_ids)
        copies = Examples(tuple(ExampleClass(each.name, each.pictures) for each in originals))
        news = {"name": name, "class_ids": copies.ids, "touched": True}
        notes = stored.notes.model_copy(deep=True, update=news)
        self._classes |= {each.id: each for each in copies.classes}
        self._show(Session(stored.run(), notes, copies, self.opening.given, stored.taught))

    def rename(self, typed: str) -> None:
        name = as_name(typed, LONGEST_MACHINE_NAME)
        if any(other.notes.name == name for other in self.others):
            raise InputError(f"There is a machine “{name}” already. Choose another name.")
        self.session.notes.name, self.session.notes.touched = name, True

    def delete(self) -> None:
        """Delete the machine on show. If it was trained, its examples outlast it."""
        session = self.session
        if session.notes.touched and self._alone_has_examples():
            self._show(self._untrained(session.setup, self.examples), put_aside=False)
        elif self.others:
            self._show(self._session_of(self.others.pop()), put_aside=False)
        else:
            self.clear()

    def to_save(self) -> tuple[Session, Examples]:
        """The machine on show or, if that knows nothing, the last one that was trained."""
        session = self.session
        trained = [other for other in self.others if other.notes.touched]
        if trained and session.knows_nothing and not session.setup.own:
            session = self._session_of(trained[-1])
        return session, self._examples_of(session.notes) if session.setup.own else self.examples

    def _show(self, session: Session, put_aside: bool | None = None) -> None:
        if put_aside is None:
            shared = set(self.session.notes.class_ids) <= set(session.notes.class_ids)
            put_aside = self.session.notes.touched or (not shared and self._alone_has_examples())
        if put_aside:
            if len(self.others) + 1 >= MOST_MACHINES:
                raise InputError(
                    f"The console keeps up to {MOST_MACHINES} machines. Under “Machines”, "
                    "delete some first."
                )
            self.others.append(self.session.stored())
        taken, name = {other.notes.name for other in self.others}, session.notes.name
        names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        session.notes.name = next(name for name in names if name not in taken)
        self.session = session

    def _alone_has_examples(self) -> bool:
        named = {each for other in self.others for each in other.notes.class_ids}
        return any(self._classes[each].pictures for each in {*self.session.notes.class_ids} - named)

    def _untrained(self, setup: Setup, examples: Examples) -> Session:
        if setup.own:
            self._classes |= {each.id: each for each in examples.classes}
        return Session.untrained(setup, setup.name(), examples, self._seed)

    def _session_of(self, stored: StoredMachine) -> Session:
        notes = stored.notes.model_copy(deep=True)
        examples = self._examples_of(notes)
        return Session(stored.run(), notes, examples, self.opening.given, stored.taught)

    def _examples_of(self, notes: Notes) -> Examples:
        return Examples(tuple(self._classes[each] for each in notes.class_ids))

    def _named_classes(self) -> tuple[ExampleClass, ...]:
        named = dict.fromkeys(each for notes in self._notes() for each in notes.class_ids)
        return tuple(self._classes[each] for each in named)

    def _notes(self) -> list[Notes]:
        return [*(other.notes for other in self.others), self.session.notes]
