"""Which settings can act in a training or a test. One that cannot would seem to do no harm."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mark1.config import Config
from mark1.errors import InputError
from mark1.training.rules import RULES

_MOTORS = (
    "motion",
    "step_up",
    "step_down",
    "speed",
    "speed_spread",
    "jitter",
    "backlash",
    "stuck",
    "motor_life_h",
)
_TRAINING_ONLY = ("training.", "drift.tick_s", *(f"pots.{name}" for name in _MOTORS))
_FREEHAND = tuple(
    f"cards.{name}" for name in ("by_hand", "wobble", "thick", "rounded", "crossed", "shift")
)
_WIRING = {"retina.rows", "retina.columns", "units.code"} | {
    f"plugboard.{name}" for name in ("a_units", "wiring", "excitatory", "inhibitory", "reach")
}


class Use(NamedTuple):
    """What is to be done with a machine."""

    trains: bool = False
    tests: bool = True
    """False for `classify`, which reads settled cells without noise."""
    waits: bool = False
    renders: tuple[str, ...] = ()
    """Which decks are rendered: "train", "test", both or none."""
    on_rig: bool = False
    pictures: bool = True
    classes: int = 3


def refuse_rewiring(keys: Iterable[str], *, pictures: bool) -> None:
    """Refuse a change to a trained machine that would leave its weights with no meaning."""
    for key in keys:
        if key in _WIRING or (key == "retina.signals" and not pictures):
            raise InputError(
                f"{key} cannot change after training: the pots were set for other inputs. "
                "Train a new run with it."
            )


def changes_to_learning(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Those that a run cannot take up and still learn as it would have."""
    harmless = ("rig.", "training.epochs")
    return {key: value for key, value in changes.items() if not _is(key, harmless)}


def without_motors(part: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a measured part, less those that only training could use, which are named.

    Other settings stay as they are, to be refused if they cannot act.
    """
    motors = [key for key in part if _is(key, _TRAINING_ONLY)]
    if "pots.step_up" not in part or len(motors) == len(part):
        return dict(part)
    logging.getLogger("mark1").warning(
        f"Left out, because they act only while the machine is trained: {', '.join(motors)}."
    )
    return {key: value for key, value in part.items() if key not in motors}


def refuse_idle(keys: Iterable[str], configs: Sequence[Config], use: Use) -> None:
    """Refuse a setting that can act on none of the machines."""
    for message in idle_settings(keys, configs, use):
        raise InputError(message)


def idle_settings(keys: Iterable[str], configs: Sequence[Config], use: Use) -> Iterator[str]:
    """For each setting that can act on none of the machines: why, and how to make it act."""
    for key in keys:
        reasons = (_reason(key, config, use) for config in reversed(configs))
        reason = next(reasons)
        if reason and all(reasons):
            yield f"{key} can change nothing here: {reason}."


def _reason(key: str, config: Config, use: Use) -> str | None:
    for names, acts, why in _conditions(key, config, use):
        if not acts and _is(key, names):
            return why
    return None


def _is(key: str, names: str | tuple[str, ...]) -> bool:
    """A name that ends in a dot stands for a whole part."""
    names = (names,) if isinstance(names, str) else names
    return key in names or key.partition(".")[0] + "." in names


def _conditions(
    key: str, config: Config, use: Use
) -> Iterator[tuple[str | tuple[str, ...], object, str]]:
    """Settings, what has to be true for them to act, and what to say if it is not."""
    training, plugboard = config.training, config.plugboard
    retrain = f"Train with it, as in `mark1 sweep --vary {key}=…`, with no --run"
    yield _TRAINING_ONLY, use.trains, f"it acts only while the machine is trained. {retrain}"
    yield "rig.", use.on_rig, "it describes a board. Use it with --port, in train, test or classify"
    yield (
        ("units.noise", "units.offset"),
        use.trains or not use.on_rig,
        "the board does the sum, in place of the simulated units. Leave out --port",
    )
    yield (
        ("retina.noise", "retina.lag_s", "retina.exposure_s", "units.noise"),
        use.tests,
        "classify reads settled photocells without noise. Use `mark1 test`",
    )
    yield (
        "drift.",
        use.trains or use.waits,
        "drift takes time. Let some pass, as in `mark1 test --after 30d`",
    )
    yield "pots.motion", config.pots.levels != "off", "there are no taps. Set pots.levels too"
    yield (
        ("drift.onset_s", "drift.power_spread"),
        config.drift.power,
        "it is for a drift.power above 0",
    )
    yield (
        "drift.toward",
        config.drift.power or config.drift.decay_h != "off",
        "nothing decays. Set drift.decay_h or drift.power",
    )
    yield "drift.tick_s", config.drift.on, "nothing drifts. Set drift.walk above 0"
    yield (
        "retina.exposure_s",
        use.trains or config.retina.lag_s,
        "these photocells have no lag. Set retina.lag_s above 0",
    )
    yield "cards.", use.renders, "it describes rendered cards. Name no cards, and they are rendered"
    yield "cards.count", "train" in use.renders, f"it counts the cards to train on. {retrain}"
    yield "cards.test_count", "test" in use.renders, "the test cards are given. Leave out --test"
    yield (
        "cards.wobble",
        config.cards.by_hand,
        "no card is drawn by hand. Set cards.by_hand above 0",
    )
    stencil = config.cards.stencil
    yield ("cards.pen", "cards.move"), stencil, "it is for cards.stencil=true"
    yield _FREEHAND, not stencil, "a stencil is exact. It has only cards.pen and cards.move"
    yield "optics.", use.pictures, "a table does not pass through the optics. Use pictures"
    yield (
        "optics.zoom",
        config.optics.framing not in ("none", "camera"),
        "the whole card is shown. Set optics.framing=fit",
    )
    yield (
        ("retina.rows", "retina.columns"),
        use.pictures or plugboard.a_units,
        "a table has one photocell for each of its columns. Use pictures",
    )
    yield (
        "plugboard.",
        plugboard.a_units or key == "plugboard.a_units",
        "this machine has no A-units. Train one with --preset 1960 or --set plugboard.a_units=512",
    )
    yield "plugboard.reach", plugboard.wiring == "local", "it is for plugboard.wiring=local"
    yield "units.code", use.classes > 2, "two classes always share one unit. Use three or more"
    yield "training.margin", training.rule == "margin", "it is for --rule margin"
    yield (
        ("training.hand_error", "training.hand_s"),
        training.rule == "hand",
        "it is for --rule hand",
    )
    yield (
        "training.share_step",
        RULES[training.rule].pooled,
        "it is for --rule hebb, gamma or batch",
    )
    yield (
        "training.taper_cards",
        training.final_step != "off",
        "the step does not taper. Set training.final_step too",
    )
