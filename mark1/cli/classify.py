"""`mark1 classify`"""

from typing import Annotated

from typer import Argument, Exit

from mark1.cli import options, rig_options
from mark1.cli.terminal import say, say_json, tell


def classify(
    folder: options.RunFolder,
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Pictures, or tables for a run trained on one.")
    ],
    port: rig_options.MaybePort = None,
    measure: rig_options.Measure = False,
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """Give a trained machine's answer for each picture or row.

    A file that cannot be read is named, the others are answered, and the exit status is 2.
    """
    from mark1.runs.effects import Use
    from mark1.runs.run import changed_for, load

    use = Use(tests=False, on_rig=bool(port))
    run = changed_for(load(folder), use, options.changes(config, assignments, trained=True))
    with rig_options.RigRequest(port, measure=measure).answering(run) as board:
        answers = run.classify(files, add_up=board.add_up if board else None)
    if as_json:
        say_json([answer.figures() for answer in answers])
    for answer in answers:
        if answer.unreadable:
            tell(f"mark1: {answer.reason}")
        elif not as_json:
            row = f", row {answer.row}" if answer.row else ""
            say(f"{answer.file}{row}: {answer.label or f'no answer. {answer.reason}'}")
    if any(answer.unreadable for answer in answers):
        raise Exit(2)
