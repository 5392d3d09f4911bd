"""`mark1 console`"""

import sys
import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from mark1.cli import options, rig_options
from mark1.cli.terminal import say, tell
from mark1.errors import InputError


def console(
    run: Annotated[
        Path | None,
        Argument(metavar="RUN", help="A saved run, or a console's folder.", show_default=False),
    ] = None,
    preset: options.Preset = None,
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    http_port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="If it is busy, a free one is taken.")
    ] = 1960,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    with_class: Annotated[
        bool, Option("--class", help="Let pupils join from their own devices, on this network.")
    ] = False,
    class_host: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Listen for pupils there, not at a private address."),
    ] = None,
    port: rig_options.MaybePort = None,
    mirror: rig_options.Mirror = None,
    measure: rig_options.Measure = False,
) -> None:
    """Open the classroom console in a browser.

    It starts on the preset sketchpad. Projects are saved in runs/console as they change, and the
    next start opens the last one. Ctrl-C ends it.
    """
    import webbrowser

    from mark1.config import configure
    from mark1.console.classroom import ConsolePlan
    from mark1.console.pupils.teacher import ClassPlan
    from mark1.console.serving import serve
    from mark1.console.setup import OPENING_PRESET
    from mark1.runs.interrupts import ENDINGS, on_signals

    rig = rig_options.RigRequest(port, mirror, measure=measure)
    if run and preset:
        raise InputError("A saved run has its own preset. Leave out either RUN or --preset.")
    if class_host is not None and not with_class:
        raise InputError("--class-host is for a class. Add --class, or leave it out.")
    given = options.changes(config, assignments)
    configure(preset or OPENING_PRESET, settings=given)  # refuses a slip before a browser opens
    plan = ConsolePlan(preset, given, run, port=rig.port, mirror=rig.mirror, measure=rig.measure)

    def opened(address: str) -> None:
        say(address)
        sys.stdout.flush()
        tell("The console is at that address. It saves your work as you go. Ctrl-C ends it.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    def invite(link: str) -> None:
        say(f"pupils: {link}")
        sys.stdout.flush()

    stop = threading.Event()
    with on_signals(ENDINGS, stop.set):
        serve(plan, http_port, stop, opened, ClassPlan(class_host, invite) if with_class else None)
    raise Exit(130)
