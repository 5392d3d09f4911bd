"""What can be chosen for a project, and how the page's address spells it."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any, NamedTuple

from mark1.cards import HISTORIC_DECKS
from mark1.config import Config, as_typed, configure, presets
from mark1.errors import InputError


class DeckChoice(NamedTuple):
    words: str
    classes: str | None = None
    """The `cards.classes` of a rendered deck."""


OPENING_PRESET = "sketchpad"
OWN = "own"
DECKS = {
    "shapes": DeckChoice("three shapes", "shapes"),
    "two": DeckChoice("two shapes", "square,triangle"),
    "outlines": DeckChoice("two outlines", "square,triangle"),
    "digits": DeckChoice("digits", "digits"),
    "letters": DeckChoice("letters", "letters"),
    OWN: DeckChoice("our own classes"),
    **{name: DeckChoice(f"1960: {deck.words}") for name, deck in HISTORIC_DECKS.items()},
}
RULE = "training.rule"
RULE_WORDS = {
    "classic": "After a wrong answer, the lit pots turn one step toward the right one.",
    "margin": "It also corrects a right answer that only just won.",
    "hebb": "The lit pots turn toward the right answer at every card, right or wrong.",
    "gamma": "As hebb, but the dark pots lose what the lit pots gain.",
    "batch": "Mistakes are noted, and the pots turn once, at the end of each epoch.",
    "pairs": "As classic, with a card from each class in turn.",
    "averaged": "As classic, but at the end each pot turns to its average place.",
    "hand": "As classic, by a simulated person who is slow and a little clumsy.",
}
DAMAGE: dict[str, tuple[Any, ...]] = {
    "pots.limit": (127, 64, 32, 16, 8, 4),
    "pots.levels": (255, 63, 31, 15, 7, 5, 3, 2),
    "pots.motion": ("smooth", "ratchet"),
    "retina.dead": (0, 0.1, 0.25, 0.5, 0.75, 0.9),
    "pots.stuck": (0, 0.1, 0.25, 0.5, 0.75, 0.9),
}
"""What the page offers for each fault, from sound to broken."""
SMALL_RETINA = 6

_PLAIN_DIALS = (RULE, *DAMAGE)
_DIALS = ("preset", "cards", "retina", *_PLAIN_DIALS)
_SHAPES = ("shapes", "two", "outlines")
_MOST_RENDERED = 1200
"""Cards in a deck of letters or digits, so that the wait for it is only a few seconds."""
_BY_HAND = {
    # Few, plain cards that fill the retina, so that a dozen corrections are enough.
    "cards.count": 15,
    "cards.by_hand": 0.3,
    "optics.zoom": 1.0,
    # Sums that a pupil can check: the lit knobs add up to the meter's reading.
    "retina.noise": 0,
    "retina.lag_s": 0,
    "units.noise": 0,
    "units.offset": 0,
}


class Setup(NamedTuple):
    """A machine's settings, and the deck that was chosen for it, if not its preset's."""

    config: Config
    cards: str | None = None

    @classmethod
    def of(cls, dials: Mapping[str, Any], given: Mapping[str, Any]) -> "Setup":
        """`given` are settings from the command line, which hold for every preset."""
        if unknown := [dial for dial in dials if dial not in _DIALS]:
            raise InputError(f"The console has no dial {unknown[0]!r}. It has {', '.join(_DIALS)}.")
        config = configure(dials.get("preset", OPENING_PRESET), settings=given)
        changes = {dial: dials[dial] for dial in _PLAIN_DIALS if dial in dials}
        if "retina" in dials:
            changes |= {"retina.rows": dials["retina"], "retina.columns": dials["retina"]}
        setup = cls(turned(config, changes), dials.get("cards"))
        if setup.cards is None:
            return setup
        return cls(setup.config.changed(setup._deck_settings(setup.cards)), setup.cards)

    @property
    def own(self) -> bool:
        return self.cards == OWN

    @property
    def small(self) -> bool:
        """Whether there are so few knobs that a person can turn them."""
        return self.config.retina.rows <= SMALL_RETINA and not self.config.plugboard.a_units

    @property
    def by_hand(self) -> bool:
        return self.small and self.cards == "outlines"

    def dials(self) -> dict[str, Any]:
        """Where each dial stands."""
        flat = self.config.flat()
        return {
            "preset": self.config.preset,
            "cards": self.cards,
            "retina": self.config.retina.rows,
            **{dial: flat[dial] for dial in _PLAIN_DIALS},
        }

    def address(self) -> dict[str, str]:
        """The preset, and each dial that has been turned away from it."""
        built = Setup(configure(self.config.preset)).dials()
        return {
            dial: as_typed(value)
            for dial, value in self.dials().items()
            if dial == "preset" or value != built[dial]
        }

    def name(self) -> str:
        """Such as `Shapes`, or `worn, digits`."""
        preset, retina = self.config.preset, self.config.retina
        if self.by_hand:
            return f"By hand, {retina.rows}×{retina.columns}"
        if preset == OPENING_PRESET:
            return DECKS[self.cards].words.capitalize() if self.cards else "Shapes"
        return f"{preset}, {DECKS[self.cards].words}" if self.cards else preset

    def _deck_settings(self, name: str) -> dict[str, Any]:
        if name not in DECKS:
            raise InputError(f"There are no cards {name!r}. Choose one of {', '.join(DECKS)}.")
        changes: dict[str, Any] = {}
        cards = self.config.cards
        if name not in _SHAPES and not self.config.framing_given:
            changes["optics.framing"] = plain_framing(self.config.preset)
        if name in HISTORIC_DECKS:
            changes |= HISTORIC_DECKS[name].settings
            changes["cards.count"] = min(changes["cards.count"], _MOST_RENDERED // 2)
        elif name != OWN:
            changes["cards.classes"] = DECKS[name].classes
        if name in ("digits", "letters"):
            each = _MOST_RENDERED // len(self.config.changed(changes).cards.classes)
            changes["cards.count"] = min(cards.count, each)
            changes["cards.test_count"] = min(cards.test_count, each // 3)
        if name == "outlines":
            changes["cards.filled"] = 0
        if self.by_hand:
            changes |= _BY_HAND
        return changes


def turned(config: Config, changes: Mapping[str, Any]) -> Config:
    """With these settings, and with end stops if its pots now have taps, which run between them."""
    if changes.get("pots.levels", "off") != "off" and config.pots.limit == "off":
        changes = {"pots.limit": configure().pots.limit, **changes}
    return config.changed(changes)


def damage_in(config: Config) -> dict[str, Any]:
    flat = config.flat()
    return {fault: flat[fault] for fault in DAMAGE}


def plain_framing(preset: str) -> str:
    """Evening a drawing out suits shapes alone: it would make tall and wide the same."""
    framing = configure(preset).optics.framing
    return "fit" if framing in ("even", "upright") else framing


def preset_lines() -> dict[str, str]:
    """Each preset's file opens with a line that says what it is."""
    lines = {}
    for name in presets():
        text = (files("mark1") / "presets" / f"{name}.toml").read_text("utf-8")
        lines[name] = text.splitlines()[0].removeprefix("# ")
    return lines
