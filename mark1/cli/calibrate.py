"""`mark1 calibrate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mark1.cli import options
from mark1.cli.terminal import say, say_json


def calibrate(
    pulses: Annotated[
        Path,
        Argument(
            metavar="PULSES.csv",
            help="A row for each pulse, with the columns pulse (+1 or -1) and reading (after it, "
            "in any unit), and device if there are several.",
        ),
    ],
    drift: Annotated[
        Path | None,
        Option(
            metavar="DRIFT.csv",
            help="Readings of a part that was left alone: hours, reading, and perhaps device.",
        ),
    ] = None,
    out: Annotated[
        Path,
        Option(metavar="FILE.toml", help="A new file of settings. The plot goes beside it."),
    ] = Path("part.toml"),
    as_json: options.AsJson = False,
) -> None:
    """Fit the pots to measurements of a real part."""
    import textwrap

    from mark1.studies.calibration.calibrate import calibrate, new_files
    from mark1.text import typed

    settings, plot = new_files(out)
    fit = calibrate(pulses, drift, out=out)
    if as_json:
        return say_json({"config": str(settings), "plot": str(plot), **fit.figures()})
    for sentence in fit.summary():
        say(textwrap.fill(sentence, 96, break_on_hyphens=False))
    say(f"\nWrote {settings}. Look at the fit in {plot}, and then try:")
    say("  " + typed(["mark1", "train", "--config", str(settings)]))
