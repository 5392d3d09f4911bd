"""The settings that the page can change, and how its address spells them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mark1.cards import HISTORIC_DECKS
from mark1.config import Config, as_typed, configure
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
    OWN: DeckChoice("our own"),
    **{name: DeckChoice(f"1960: {deck.words}") for name, deck in HISTORIC_DECKS.items()},
}
DAMAGE = ("pots.limit", "pots.levels", "pots.motion", "retina.dead", "pots.stuck")
RULE = "training.rule"
SMALL_RETINA = 6
LARGEST_RETINA = 40

_PLAIN_DIALS = (RULE, *DAMAGE)
_DIALS = ("preset", "cards", "retina", *_PLAIN_DIALS)
_MOST_RENDERED = 1200
"""Cards in a deck of letters or digits, which keeps the wait for it to a few seconds."""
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


@dataclass(frozen=True)
class Setup:
    """A machine's settings, and the deck that was chosen for it, if not its preset's."""

    config: Config
    cards: str | None = None
    given: Mapping[str, Any] = field(default_factory=dict)
    """Settings from the command line, which hold for every preset."""

    @classmethod
    def of(cls, preset: str, given: Mapping[str, Any]) -> "Setup":
        return cls(configure(preset, settings=given), None, given)

    def unframed(self) -> "Setup":
        """For a rig with photocells or switches, whose cards lie just as they were put down."""
        given = {**self.given, "optics.framing": "none"}
        return replace(self, config=self.config.changed(given), given=given)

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

    def turned(self, dials: Mapping[str, Any]) -> "Setup":
        if unknown := [dial for dial in dials if dial not in _DIALS]:
            raise InputError(f"The console has no dial {unknown[0]!r}. It has {', '.join(_DIALS)}.")
        setup, cards = self, dials.get("cards")
        if "preset" in dials:
            setup = Setup.of(dials["preset"], self.given)
            # Of shapes, each preset has its own.
            if self.cards in (OWN, "digits", "letters", *HISTORIC_DECKS):
                cards = cards or self.cards
        changes = {dial: dials[dial] for dial in _PLAIN_DIALS if dial in dials}
        if "retina" in dials:
            changes |= {"retina.rows": dials["retina"], "retina.columns": dials["retina"]}
        if changes.get("pots.levels", "off") != "off" and setup.config.pots.limit == "off":
            changes.setdefault("pots.limit", configure().pots.limit)  # Taps run from stop to stop.
        setup = replace(setup, config=setup.config.changed(changes))
        return setup if cards is None else setup._with_cards(str(cards))

    def addressed(self, address: Mapping[str, str]) -> "Setup":
        """The setup that a page's address stands for, whatever this one is."""
        return Setup.of(address.get("preset", OPENING_PRESET), self.given).turned(address)

    def damage(self) -> dict[str, Any]:
        flat = self.config.flat()
        return {dial: flat[dial] for dial in DAMAGE}

    def mended(self) -> "Setup":
        return self.turned(self._as_built().damage())

    def same_machine(self, other: "Setup", any_rule: bool = False) -> bool:
        """Whether the two differ only in damage, or in what own examples have no use for."""
        loose = (*DAMAGE, *(RULE,) * any_rule, *("cards.", "optics.") * self.own)
        return (self.config.preset, self.own) == (other.config.preset, other.own) and all(
            key.startswith(loose) for key in self.config.differences(other.config)
        )

    def dials(self) -> dict[str, Any]:
        """Where each dial stands."""
        config, flat = self.config, self.config.flat()
        named = (
            name
            for name, deck in DECKS.items()
            if deck.classes and _classes(name) == config.cards.classes
        )
        return {
            "preset": config.preset,
            "cards": self.cards or next(named, ""),
            "retina": config.retina.rows,
            **{dial: flat[dial] for dial in _PLAIN_DIALS},
        }

    def address(self) -> dict[str, str]:
        """The preset, and each dial that has been turned away from it."""
        built = self._as_built().dials()
        return {
            dial: as_typed(value)
            for dial, value in self.dials().items()
            if dial == "preset" or value not in (built[dial], "")
        }

    def name(self) -> str:
        """Such as `sketchpad, three shapes, batch rule`."""
        dials, retina = self.dials(), self.config.retina
        if self.by_hand:
            words = [f"by hand, {retina.rows}×{retina.columns}"]
        else:
            words = [dials["preset"], *([DECKS[dials["cards"]].words] if dials["cards"] else [])]
        return ", ".join(words + [f"{dials[RULE]} rule"] * (RULE in self.address()))

    def _as_built(self) -> "Setup":
        return Setup.of(self.config.preset, self.given)

    def _with_cards(self, name: str) -> "Setup":
        if name not in DECKS:
            raise InputError(f"There are no cards {name!r}. Choose one of {', '.join(DECKS)}.")
        built = self._as_built().config
        changes = {key: built.flat()[key] for key in _BY_HAND if self.by_hand}
        if self.cards in HISTORIC_DECKS:
            changes |= {key: built.flat()[key] for key in HISTORIC_DECKS[self.cards].settings}
        # Evening a drawing out suits shapes alone: it would make tall and wide the same.
        shapes, framing = name in ("shapes", "two", "outlines"), built.optics.framing
        unsuited = framing in ("even", "upright") and not (shapes or built.framing_given)
        changes["optics.framing"] = "fit" if unsuited else framing
        if name in HISTORIC_DECKS:
            changes |= HISTORIC_DECKS[name].settings
            changes["cards.count"] = min(changes["cards.count"], _MOST_RENDERED // 2)
        elif name != OWN:
            each = _MOST_RENDERED // len(_classes(name))
            counts = built.cards.count, built.cards.test_count
            count, test_count = counts if shapes else map(min, counts, (each, each // 3))
            changes |= {
                "cards.classes": DECKS[name].classes,
                "cards.filled": 0 if name == "outlines" else built.cards.filled,
                "cards.count": count,
                "cards.test_count": test_count,
            }
        setup = replace(self, cards=name)
        changes |= _BY_HAND if setup.by_hand else {}
        return replace(setup, config=self.config.changed(changes))


def _classes(deck: str) -> tuple[str, ...]:
    return configure(settings={"cards.classes": DECKS[deck].classes}).cards.classes
