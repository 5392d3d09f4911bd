"""Logic gates on three pots: set by hand, learned, and in the case of XOR never learned."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mark1.array import Array
from mark1.config import Config, configure
from mark1.errors import InputError
from mark1.report.figures import COLOURS, Plot, plot
from mark1.studies.lessons.common.charts import (
    FIRST_SIZE,
    GREY,
)
from mark1.studies.lessons.common.gate_machine import Course, GateMachine
from mark1.studies.lessons.common.plane import (
    GATE_KEY,
    draw_boundary,
    draw_gate,
)
from mark1.studies.lessons.common.points import (
    GATES,
    ON_POINTS,
    ONE_LAYER,
    POINTS_FIXED,
    SWITCHES,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, Table, only_if
from mark1.studies.lessons.what_if import Setup, WhatIf
from mark1.text import counted

BY_HAND = {
    "AND": (20, 20, -30),
    "OR": (20, 20, -10),
    "NAND": (-20, -20, 30),
    "NOT A": (-20, 0, 10),
}
TAUGHT = ("AND", "OR", "XOR")
FIRST_START = np.array([-50.0, 20, 5])
"""Wrong for all three gates, and half a step off so that no sum is ever near zero for a rig."""
STARTS = 8
_REAL_POTS = {
    "pots": {"limit": 127, "levels": 255},
    "training": {"step": 10, "epochs": 40, "stop_when_converged": True},
}
SETUP = Setup(
    [configure("ideal", settings=_REAL_POTS)],
    ON_POINTS,
    {**POINTS_FIXED, **ONE_LAYER, "training.start_spread": "it chooses the starting weights"},
)


def measure(
    seed: int,
    what_if: WhatIf,
    port: str | None = None,
    pace: float | None = None,
    measure: bool = False,
) -> tuple[Figures, Findings]:
    """With a `port`, the rig follows the gates that are shown, and is left holding AND."""
    if port is None:
        if pace or measure:
            raise InputError("Pace and measure are for a rig. Add --port auto.")
        (config,) = what_if.apply(SETUP)
        return _gates(GateMachine(config, seed))
    from mark1.rig.board import Board

    chips = dict.fromkeys(("pots.limit", "pots.levels"), "on a rig, the pots are the chips")
    (config,) = what_if.apply(
        Setup(SETUP.machines, SETUP.use._replace(on_rig=True), {**SETUP.fixed, **chips})
    )
    with Board(config.rig, port, np.zeros((1, 3)), config.pots.limit, measure=measure) as board:
        return _gates(GateMachine(config, seed, board, pace))


def _gates(machine: GateMachine) -> tuple[Figures, Findings]:
    chance, alone = np.random.default_rng(machine.seed), GateMachine(machine.config, machine.seed)
    lamps = {gate: machine.lamps(GATES[gate], weights) for gate, weights in BY_HAND.items()}
    courses = {gate: machine.train(GATES[gate], FIRST_START) for gate in TAUGHT}
    starts = chance.integers(-60, 60, (STARTS, 3), endpoint=True)
    repeats = {gate: [alone.train(GATES[gate], start) for start in starts] for gate in TAUGHT[:2]}
    unlearned = [
        next((name for name in GATES if GATES[name] == truth), "".join(map(str, truth)))
        for truth in itertools.product((0, 1), repeat=4)
        if not alone.train(truth, FIRST_START).learned
    ]
    figures = {
        "by_hand": {
            gate: {"weights": weights, "lamps": lamps[gate], "right": lamps[gate] == GATES[gate]}
            for gate, weights in BY_HAND.items()
        },
        "gates": {gate: _figures(course) for gate, course in courses.items()},
        "other_starts": {gate: [*map(_figures, group)] for gate, group in repeats.items()},
        "learned_of_16": 16 - len(unlearned),
        "never_learned": unlearned,
    }
    rig = None
    if board := machine.board:
        machine.set_by_hand(GATES["AND"], courses["AND"].weights[-1])
        board.inspect(calibrating=True)
        codes = board.codes[:3].tolist()
        figures["rig"] = {**board.figures(), "codes": codes}
        rig = RigUse(board.port, codes, board.measures, board.verified, list(board.faults_seen))
    return figures, findings(figures, machine.config, Shown(GATES, SWITCHES, courses, repeats), rig)


def _figures(course: Course) -> dict[str, Any]:
    return {
        "learned": course.learned,
        "epochs": len(course.errors),
        "corrections": len(course.cards),
        "errors_per_epoch": course.errors,
        "start": course.weights[0],
        "weights": course.weights[-1],
    }


_FRAMES, _ROWS = 5, 6
_THEOREM = "the perceptron convergence theorem"


class Shown(NamedTuple):
    gates: Mapping[str, Sequence[int]]
    """Whether each gate's lamp should light, for each row of `switches`."""
    switches: Array
    courses: dict[str, Course]
    repeats: dict[str, list[Course]]
    """From other starting weights."""


class RigUse(NamedTuple):
    port: str
    codes: list[int]
    measures: bool
    verified: bool
    faults: list[str]


def findings(figures: Figures, config: Config, shown: Shown, rig: RigUse | None) -> Findings:
    courses, unlearned, training = shown.courses, figures["never_learned"], config.training
    right = sum(gate["right"] for gate in figures["by_hand"].values())
    others = [course for group in shown.repeats.values() for course in group]
    learned = sum(course.learned for course in others)
    ends = {
        gate: len({tuple(course.weights[-1]) for course in group})
        for gate, group in shown.repeats.items()
    }
    as_in_theory = unlearned == ["XOR", "XNOR"]
    rig_checks, rig_sections = _rig(rig, courses["AND"].weights[-1]) if rig else ([], [])
    return Findings(
        opening="There are two switches, A and B, each 0 (off) or 1 (on), and a lamp. There are "
        "also three knobs, each set to a number. The lamp lights when A × first knob + B × second "
        "knob + third knob is above zero. A rule such as “light only if A and B are both on” is "
        "called a gate. Here are four, with the knobs set by hand.",
        first_plot=_by_hand_plot(figures["by_hand"], shown),
        sections=[
            Section(
                "Letting the machine set them",
                "McCulloch and Pitts showed in 1943 that units like this can do logic. They chose "
                "the numbers themselves. Rosenblatt's classic rule needs no thought. If the lamp "
                "should have lit and did not, turn up every pot that was on, by "
                f"{training.step:g}. The third pot, the bias, is always on. If the lamp lit and "
                "should not have, turn them down. If it was right, do nothing.",
                only_if(
                    training.rule != "classic",
                    f"This machine uses the {training.rule} rule instead.",
                ),
                "Here is how learning AND began:",
                _corrections_table(courses["AND"], shown.switches),
                _film_plot(shown),
                _errors_plot(courses),
            ),
            Section(
                "Many right answers",
                "More than one line makes each gate. Here the pots start from other places.",
                _starts_plot(shown),
            ),
            Section(
                "Why XOR never comes",
                "XOR lights the lamp when exactly one switch is on. Call the pots a, b and c, "
                "where c is the bias. The lit cards need a + c > 0 and b + c > 0. Add those: "
                "a + b + 2c > 0. The dark cards need c ≤ 0 and a + b + c ≤ 0. Add those: "
                "a + b + 2c ≤ 0. No numbers can do both.",
            ),
            *rig_sections,
        ],
        checks=[
            Check(
                "The four gates that were set by hand work.",
                f"{right} of 4 did.",
                right == 4,
                "arithmetic",
            ),
            *(
                Check(
                    f"{gate} is learned.", _outcome(courses[gate]), courses[gate].learned, _THEOREM
                )
                for gate in shown.repeats
            ),
            Check(
                "They are learned from any starting weights.",
                f"{learned} of {len(others)} runs learned.",
                learned == len(others),
                _THEOREM,
            ),
            Check(
                "XOR is never learned.",
                _outcome(courses["XOR"]),
                not courses["XOR"].learned,
                "the proof above",
            ),
            Check(
                "Of the 16 gates with two inputs, only XOR and its opposite, XNOR, fail.",
                f"Not learned: {', '.join(unlearned) or 'none'}.",
                as_in_theory,
                f"{_THEOREM}, since a line divides the other 14",
            ),
            *rig_checks,
        ],
        observations=[
            f"From {len(shown.repeats[gate])} starts, {gate} ended at "
            f"{counted(count, 'different setting')}."
            for gate, count in ends.items()
        ],
        answer=f"This machine learned {figures['learned_of_16']} of the 16 that there are. "
        + only_if(
            as_in_theory, "They are all those whose lit corners one straight line can cut off. "
        )
        + "No setting of three pots can make XOR or XNOR.",
        questions=[
            "Find three numbers that make NOR: the lamp lights only when both switches are off.",
            only_if(
                courses["AND"].cards,
                "Take the last row of the table. Is the machine now right about that card?",
            ),
            "Double all three pots of AND. What happens to the line?",
            "Make XOR out of OR, NAND and AND. How many layers of units did you need?",
        ],
        caveats=[
            "The Mark I had photocells, not switches. This is its unit cut down to three pots.",
            "McCulloch and Pitts's units had no adjustable weights. Their gates are written here "
            "with weights and a bias, so that pots can hold them.",
        ],
    )


def _rig(rig: RigUse, weights: Array) -> tuple[list[Check], list[Section]]:
    who = "Its own voltage decided each answer" if rig.measures else "The computer did the sums"
    checked = (
        "Its chips were read back after each change"
        if rig.verified
        else "Its chips cannot be read back, so the codes are sent, not verified"
    )
    section = Section(
        "On the rig",
        f"The rig on {rig.port} was sent the gates that were set by hand, every correction of "
        f"AND, OR and XOR, and last the weights that training left for AND. {checked}. {who}. The "
        "other starts and the other gates were only simulated.",
        Table(
            ["", "pot A", "pot B", "bias"], [["weight", *_signed(weights)], ["code", *rig.codes]]
        ),
    )
    said = " ".join(rig.faults) or f"It reported none. {checked}."
    return [
        Check(
            "The rig reports no fault.",
            said,
            not rig.faults,
            "how a rig works: each chip keeps the code that it is sent",
        )
    ], [section]


def _outcome(course: Course) -> str:
    ending = "All four cards were right" if course.learned else "It was still wrong"
    epochs = counted(len(course.errors), "epoch")
    return f"{ending} after {epochs} and {counted(len(course.cards), 'correction')}."


def _signed(numbers: Any) -> list[str]:
    return [f"{number:.4g}".replace("-", "−") for number in numbers]


def _corrections_table(course: Course, switches: Array) -> Table:
    rows = []
    for (before, after), card in zip(itertools.pairwise(course.weights), course.cards, strict=True):
        total = before @ [*switches[card], 1]
        lamp = "lit" if total > 0 else "dark"
        cells = _signed(before), _signed(switches[card]), _signed([total]), [lamp], _signed(after)
        rows.append([",  ".join(cell) for cell in cells])
    header = ["pots A, B, bias", "switches A, B", "sum", "so the lamp is", "pots afterwards"]
    return Table(header, rows[:_ROWS], words=True)


def _by_hand_plot(by_hand: Figures, shown: Shown) -> Plot:
    def draw(figure: Figure) -> None:
        for panel, (gate, row) in zip(figure.subplots(1, 4), by_hand.items(), strict=True):
            draw_gate(panel, shown.gates[gate], f"{gate}\n{', '.join(_signed(row['weights']))}")
            draw_boundary(panel, np.array(row["weights"]), shade=True)

    caption = f"{GATE_KEY} On the orange side of the line, the sum is above zero."
    return plot("by-hand", caption, draw, (FIRST_SIZE[0], 2.3))


def _film_plot(shown: Shown) -> Plot:
    def draw(figure: Figure) -> None:
        rows = figure.subplots(len(shown.courses), _FRAMES)
        for panels, (gate, course) in zip(rows, shown.courses.items(), strict=True):
            moments = np.linspace(0, len(course.cards), _FRAMES).round().astype(int).tolist()
            for frame, (panel, moment) in enumerate(zip(panels, moments, strict=True)):
                title = f"after {moment}" if frame else f"{gate}: at the start"
                draw_gate(panel, shown.gates[gate], title, 70)
                draw_boundary(panel, course.weights[moment], shade=True)
                if frame:
                    before = course.weights[moments[frame - 1]]
                    draw_boundary(panel, before, color=GREY, linestyle=":", linewidth=1)

    caption = "The line after so many corrections. The dotted line is that of the picture before."
    return plot("boundaries", caption, draw, (8, 5.2))


def _errors_plot(courses: dict[str, Course]) -> Plot:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, len(courses), sharey=True, width_ratios=(1, 1, 2))
        for panel, (gate, course) in zip(panels, courses.items(), strict=True):
            epochs = range(1, len(course.errors) + 1)
            panel.plot(epochs, course.errors, "o-", markersize=4, clip_on=False)
            panel.set(title=f"{gate}: {'' if course.learned else 'not '}learned", xlabel="epoch")
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        panels[0].set(ylabel="mistakes", ylim=(0, 4), yticks=range(5))

    return plot("errors", "Mistakes in each epoch.", draw, (8, 2.4))


def _starts_plot(shown: Shown) -> Plot:
    def draw(figure: Figure) -> None:
        for panel, (gate, group) in zip(figure.subplots(1, 2), shown.repeats.items(), strict=True):
            draw_gate(panel, shown.gates[gate], gate)
            for course, colour in zip(group, COLOURS, strict=True):
                draw_boundary(panel, course.weights[-1], color=colour, zorder=2)

    return plot(
        "starts", "Each line is where one machine ended, from random starting weights.", draw
    )
