"""The parts' settings put together, and the layers that change them: preset, file, single keys."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from mark1.cards import CardSettings, OpticsSettings
from mark1.errors import InputError
from mark1.hardware.machine import HardwareSettings
from mark1.rig.settings import RigSettings
from mark1.settings import Settings, section
from mark1.training.settings import TrainingSettings

_PRESETS = Path(__file__).parent / "presets"
_LARGEST_FILE = 1_000_000


class Config(HardwareSettings):
    """Every setting. Its keys are written `part.name`, as in `pots.levels`."""

    cards: CardSettings = section(CardSettings)
    optics: OpticsSettings = section(OpticsSettings)
    training: TrainingSettings = section(TrainingSettings)
    rig: RigSettings = section(RigSettings)
    preset: str = "default"
    """The preset that these settings started from."""
    framing_given: bool = False
    """Whether `optics.framing` was set after the preset, so that it is not open to choice."""
    rule_given: bool = False
    """Whether the preset, a file or the user has named `training.rule`."""
    ends_averaged: bool = False
    """Whether the classic rule ends as `averaged` does, if it has not converged."""

    def flat(self) -> dict[str, Any]:
        """Each setting by its key, as plain data."""
        parts = {key.partition(".")[0] for key in _keys()}
        return dict(_flatten(self.model_dump(mode="json", include=parts)))

    def differences(self, other: "Config") -> dict[str, Any]:
        """The settings that are not as in `other`."""
        theirs = other.flat()
        return {key: value for key, value in self.flat().items() if value != theirs[key]}

    def changed(self, changes: Mapping[str, Any]) -> "Config":
        """A copy with these settings changed. A value may be text, as typed after `--set`."""
        parts: dict[str, dict[str, Any]] = {}
        for key, value in _flatten(changes):
            if key not in _keys():
                raise InputError(_unknown(key))
            part, name = key.split(".")
            parts.setdefault(part, {})[name] = _typed(key, value)
        update: dict[str, Any] = {
            part: _checked(part, getattr(self, part), new) for part, new in parts.items()
        }
        if "framing" in parts.get("optics", ()):
            update["framing_given"] = True
        if "rule" in parts.get("training", ()):
            update |= {"rule_given": True, "ends_averaged": False}
        return self.model_copy(update=update)


class Described(NamedTuple):
    key: str
    value: Any
    unit: str
    range: str
    meaning: str


def presets() -> list[str]:
    return sorted(file.stem for file in _PRESETS.glob("*.toml"))


def configure(
    preset: str = "default",
    file: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Config:
    """A preset, changed by a TOML file, and then by single settings."""
    return _preset(str(preset)).changed({**read_settings(file), **dict(_flatten(settings or {}))})


def read_settings(file: str | os.PathLike[str] | None) -> dict[str, Any]:
    """The settings in a TOML file, by key."""
    if file is None:
        return {}
    try:
        if Path(file).stat().st_size > _LARGEST_FILE:
            raise InputError(f"{file} is larger than 1 MB, so it is not a file of settings.")
        settings = dict(_flatten(tomllib.loads(Path(file).read_text(encoding="utf-8-sig"))))
    except OSError as error:
        raise InputError(f"Cannot read the settings in {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{file} is not valid TOML: {error}. Write `[pots]`, then lines such as "
            '`backlash = 0.5` or `levels = "off"`, with a decimal point and straight quotes.'
        ) from error
    for key in settings:
        if key not in _keys():
            raise InputError(f"{file}: {_unknown(key)}")
    return settings


def parse_settings(assignments: Iterable[str]) -> dict[str, str]:
    """Keys and values from texts such as `pots.levels=15`."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"{assignment!r} has no value. Write it as pots.levels=15.")
        settings[key.strip()] = value.strip()
    return settings


def shorthands(**training: Any) -> dict[str, Any]:
    """The keys for those arguments, such as `epochs` and `rule`, that were given."""
    return {f"training.{name}": value for name, value in training.items() if value is not None}


def as_typed(value: Any) -> str:
    """A setting's value as it would be typed after `--set`."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_typed, value))
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def describe(config: Config) -> list[Described]:
    """Every setting, with its value, unit, range and meaning."""
    return [
        Described(key, value, units()[key], _range(key), _keys()[key].description)
        for key, value in config.flat().items()
    ]


@cache
def units() -> dict[str, str]:
    """The unit of each setting."""
    return {key: field.json_schema_extra["unit"] for key, field in _keys().items()}


@cache
def _preset(name: str) -> Config:
    if name not in presets():
        raise InputError(f"There is no preset {name!r}. Choose one of {', '.join(presets())}.")
    config = Config(preset=name).changed(read_settings(_PRESETS / f"{name}.toml"))
    return config.model_copy(update={"framing_given": False})


@cache
def _keys() -> dict[str, Any]:
    """Each key's pydantic field."""
    return {
        f"{part}.{name}": field
        for part, declared in Config.model_fields.items()
        for name, field in getattr(declared.annotation, "model_fields", {}).items()
    }


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _unknown(key: str) -> str:
    def likeness(known: str) -> float:
        pairs = (key, known), (key.rpartition(".")[2], known.partition(".")[2])
        return sum(difflib.SequenceMatcher(None, a.lower(), b).ratio() for a, b in pairs)

    nearest = max(_keys(), key=likeness)
    return f"There is no setting {key!r}. Did you mean {nearest}? `mark1 settings` lists them all."


def _typed(key: str, value: Any) -> Any:
    """Undo the ways of typing a value that pydantic would not take, or would take wrongly."""
    kind = _keys()[key].annotation
    if isinstance(value, bool) and kind is not bool:
        return json.dumps(value)  # not the number 0 or 1
    value = value.tolist() if hasattr(value, "tolist") else value
    if get_origin(kind) is not tuple:
        return value.strip("\"'") if isinstance(value, str) else value
    if not isinstance(value, str):
        return [value] if isinstance(value, int | float) else value
    # Spaces part numbers too, since in a sweep it is the tables that commas part.
    between = "," if get_args(kind)[0] is str else r"\s*,\s*|\s+"
    return [item.strip(" \"'") for item in re.split(between, value.strip("[]() \"'"))]


def _checked(part: str, old: Settings, new: dict[str, Any]) -> Settings:
    try:
        return old.model_validate({**vars(old), **new})
    except ValidationError as invalid:
        error = invalid.errors()[0]
    reason = error["msg"].removeprefix("Value error, ").removesuffix(".")
    if not error["loc"]:
        raise InputError(f"These {part} settings do not go together: {reason}.")
    key = f"{part}.{error['loc'][0]}"
    cure = reason if error["type"] == "value_error" else f"it must be {_range(key)}"
    raise InputError(f"{key} cannot be {new.get(str(error['loc'][0]))!r}: {cure}.")


def _range(key: str) -> str:
    return _allowed(TypeAdapter(_keys()[key].rebuild_annotation()).json_schema())


def _allowed(schema: dict[str, Any]) -> str:
    """A JSON schema in words."""
    if "anyOf" in schema:
        return ", or ".join(map(_allowed, schema["anyOf"]))
    if "const" in schema or "enum" in schema:
        *others, last = map(str, schema.get("enum", [schema.get("const")]))
        return f"{', '.join(others)} or {last}" if others else last
    if schema["type"] == "array" and schema["items"].get("type") == "number":
        return f"a list of 1 to {schema['maxItems']} entries, each {_allowed(schema['items'])}"
    if schema["type"] not in ("integer", "number"):
        return {"boolean": "true or false", "array": "a list"}.get(schema["type"], "a name")
    words = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to"}
    bounds = [f"{word} {schema[name]:g}" for name, word in words.items() if name in schema]
    kind = "a whole number" if schema["type"] == "integer" else "a number"
    return " ".join([kind, *bounds]).replace("e+0", "e").replace("e+", "e")
