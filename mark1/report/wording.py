"""A run in words, for the terminal, the report and the console alike."""

from mark1.config import as_typed, configure
from mark1.durations import in_words
from mark1.report.run_data import ReportData
from mark1.text import counted, listed, typed

_TESTED_ON = {
    "unseen": "unseen cards",
    "training": "test cards, which are all training cards too",
    "test": "test cards, which may include training cards",
}
_FRAMINGS = {
    "fit": "centres and scales each drawing",
    "even": "centres each drawing and makes it as wide as it is tall",
    "upright": "centres each drawing, evens it and stands it on a side",
    "none": "leaves each drawing where it is",
    "camera": "shows each whole picture, with no search for ink",
}


def unit_names(run: ReportData) -> list[str]:
    """What each unit stands for when it answers +1."""
    if len(run.labels) == 2:
        return [f"{run.labels[1]}, not {run.labels[0]}"]
    if run.state.machine.units.binary:
        return [f"bit {unit}" for unit in range(run.state.machine.size[0])]
    return list(run.labels)


def input_names(run: ReportData) -> list[str]:
    """What feeds each of a unit's pots."""
    machine, (rows, columns) = run.state.machine, run.state.machine.shape
    if a_units := run.config.plugboard.a_units:
        names = [f"A{unit + 1}" for unit in range(a_units)]
    elif run.columns:
        names = list(run.columns)
    elif rows == 1:
        names = [f"x{cell + 1}" for cell in range(machine.cells)]
    else:
        names = [f"r{row + 1}c{column + 1}" for row in range(rows) for column in range(columns)]
    return [*names, "bias"]


def title(run: ReportData) -> str:
    if len(run.labels) > 4:
        return f"Telling {len(run.labels):,} classes apart"
    if len(run.labels) == 2:
        return f"Telling {run.labels[0]} from {run.labels[1]}"
    return f"Telling {listed(run.labels)} apart"


def summary(run: ReportData) -> str:
    config, (units, pots) = run.config, run.state.machine.size
    eye = "{}×{} photocells".format(*run.state.machine.shape)
    eye = eye if run.pictures else f"{run.state.machine.cells:,} inputs"
    board = f", {config.plugboard.a_units:,} A-units" if config.plugboard.a_units else ""
    ending = "The last epoch needed no correction. " if run.state.converged else ""
    rule = f"your own rule, {run.own_rule}" if run.own_rule else f"the {config.training.rule} rule"
    story = f"was trained for {counted(run.state.epochs, 'epoch')} by {rule}"
    if run.imported:
        then = (
            f"and then {story}"
            if run.state.machine.clock_us > run.idle_us
            else "and was not trained here"
        )
        story = f"was given the weights of a fitted {run.imported}, {then}"
    return (
        f"The {config.preset} machine ({eye}{board}, {counted(units, 'unit')} of {pots:,} pots) "
        f"{story}. {ending}{optics(run)}"
    ).strip()


def optics(run: ReportData) -> str:
    """What was done to each picture before the photocells saw it. A table has no optics."""
    if not run.pictures:
        return ""
    framing = run.config.optics.framing
    # A choice that was made for an earlier framing says nothing of this one.
    chosen = run.framing_choice or ""
    said = chosen if chosen.startswith(framing_in_words(framing)) else framing_in_words(framing)
    if run.config.preset == "1960" and framing not in ("none", "camera"):
        said += " The real machine had nothing of the kind: for that, use optics.framing=none."
    return said


def framing_in_words(framing: str) -> str:
    return f"The framing is {framing}, which {_FRAMINGS[framing]}."


def headlines(run: ReportData) -> list[tuple[str, str]]:
    shares = (
        (f"right on {_TESTED_ON[run.tested_on]}", run.test_accuracy),
        ("right on training cards", run.train_accuracy),
    )
    return [
        *((name, f"{share:.1%}") for name, share in shares if share is not None),
        ("corrections", f"{run.state.corrections:,}"),
        ("on the real machine (assumed timings)", in_words(run.learning_s)),
    ]


def end_stops(run: ReportData) -> str:
    limit, machine = run.config.pots.limit, run.state.machine
    if limit == "off":
        return "These pots have no end stops."
    stuck = f" {counted(int(machine.stuck.sum()), 'motor')} stuck." if machine.stuck.any() else ""
    return (
        f"Pots at an end stop (±{limit:g} steps): {machine.at_limit.sum():,} of "
        f"{machine.at_limit.size:,}.{stuck}"
    )


def command(run: ReportData) -> str:
    """The command that trains the same run again."""
    config = run.config
    options = [("--preset", config.preset)]
    options += [("--seed", str(run.state.machine.seed)), ("--epochs", str(config.training.epochs))]
    given_framing = {"optics.framing": config.optics.framing} if config.framing_given else {}
    options += [
        ("--set", f"{key}={as_typed(value)}")
        for key, value in (config.differences(configure(config.preset)) | given_framing).items()
        if key != "training.epochs"
    ]
    given = [word for option, value in options for word in (option, value)]
    return typed(["mark1", "train", *run.card_arguments, *given])


def caveat(run: ReportData) -> str | None:
    """Why the command is not the whole story."""
    if run.imported:
        return (
            "The command trains a machine with the same settings from nothing. These weights came "
            f"from a {run.imported}, through mark1.from_sklearn."
        )
    if own := [*filter(None, [run.own_rule]), *run.own_processes]:
        return (
            "The command gives a run with the same settings, but not these weights: they were "
            f"also shaped by code of your own ({', '.join(own)}), which only Python can be given."
        )
    if not run.repeatable:
        return (
            "The command gives a run with the same settings, but not these weights: they were "
            "also shaped by hand, by changes on the way, or by a real board's readings."
        )
    if run.card_arguments[:1] == ["DATA"]:
        return "The cards were given in Python. DATA stands for them."
    return None
