"""`mark1 settings`"""

import textwrap
from typing import Annotated

from typer import Argument

from mark1.cli import options
from mark1.cli.terminal import say, say_json
from mark1.errors import InputError


def settings(
    part: Annotated[
        str,
        Argument(metavar="PART", help="Only these: pots, or pots.levels.", show_default=False),
    ] = "",
    preset: options.Preset = None,
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """List every setting, with its value, unit, range and meaning."""
    from mark1.config import as_typed, describe, presets

    everything = describe(options.layered(preset, config, assignments))
    chosen = [each for each in everything if each.key.startswith(part)]
    if not chosen:
        parts = dict.fromkeys(each.key.partition(".")[0] for each in everything)
        raise InputError(f"No setting begins with {part!r}. The parts are {', '.join(parts)}.")
    if as_json:
        say_json([each._asdict() for each in chosen])
        return
    for key, value, unit, allowed, meaning in chosen:
        say(f"{key} = {as_typed(value)} {'' if isinstance(value, str) else unit}".rstrip())
        text = f"{meaning} [{allowed}]"
        say(textwrap.fill(text, 96, initial_indent="    ", subsequent_indent="    "))
    say(f"\nPresets: {', '.join(presets())}")
