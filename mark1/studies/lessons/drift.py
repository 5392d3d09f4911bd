"""Accuracy against the time that a machine stands unattended."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.config import Config, as_typed, configure
from mark1.hardware.drift import DriftSettings
from mark1.report.figures import Plot, plot
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import BLUE, ORANGE, bands, draw_guessing, key, log_axis
from mark1.studies.lessons.common.machines import ON_PICTURES
from mark1.studies.lessons.common.recovery import (
    MACHINES,
    POT_PER_CELL,
    Comparison,
    Recovery,
    bank,
    banks_plot,
    on_shapes,
    recovery_figures,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, only_if
from mark1.studies.lessons.what_if import Setup, WhatIf
from mark1.text import counted

DAY, WEEK, MONTH, YEAR = 24, 168, 720, 8760
HOURS = (0, 1, 8, DAY, 3 * DAY, WEEK, 2 * WEEK, *(n * MONTH for n in (1, 2, 4, 8)), YEAR, 5 * YEAR)
_SHOWN = {
    "just trained": 0,
    "after a week": WEEK,
    "a month": MONTH,
    "2 months": 2 * MONTH,
    "4 months": 4 * MONTH,
    "a year": YEAR,
}
SETUP = Setup([on_shapes("default")], ON_PICTURES._replace(waits=True), POT_PER_CELL)


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    (config,) = what_if.apply(SETUP)
    shapes, leak = Comparison(config, seed), configure("worn").drift
    runs = shapes.trained(config)
    for run in runs:
        run.machine.catch_up()  # so that the drift of the training is not counted in the wait
    leaky = [run.changed({"drift": leak.model_dump()}) for run in runs]
    sound, worn = shapes.harm(runs, HOURS, _after), shapes.harm(leaky, HOURS, _after)
    pots = [_pots_after(runs, hours) for hours in HOURS[1:]]
    banks = {name: bank(_after(runs[0], hours)) for name, hours in _SHOWN.items()}
    figures = {
        "seeds": MACHINES,
        "default_drift": recovery_figures(sound, "hours"),
        "worn_drift": recovery_figures(worn, "hours"),
        "pots": pots,
    }
    return figures, findings(config, leak, sound, worn, pots, banks)


def _after(run: Run, hours: float) -> Run:
    return run.changed({}, after=hours * 3600)


def _pots_after(runs: list[Run], hours: float) -> dict[str, Any]:
    """How much of each shaft's position is kept and how far it strays, beside the formulas."""
    drift = runs[0].config.drift
    before, after = (
        np.array([run.machine.shafts for run in group], np.float64).ravel()
        for group in (runs, [_after(run, hours) for run in runs])
    )
    kept = after @ before / (before @ before or 1)
    expected, variance = 1.0, hours
    if drift.decay_h != "off":
        expected = math.exp(-hours / drift.decay_h)
        variance = drift.decay_h / 2 * (1 - expected**2)
    return {
        "hours": hours,
        "kept": kept,
        "kept_predicted": expected,
        "wander_steps": np.std(after - kept * before),
        "wander_steps_predicted": drift.walk * math.sqrt(variance),
    }


_NAMED = {1: "hour", DAY: "day", MONTH: "month", YEAR: "year"}
_SOURCE = "the equation that the pots are assumed to follow"


def findings(
    config: Config,
    leak: DriftSettings,
    sound: Recovery,
    worn: Recovery,
    pots: list[Figures],
    banks: dict[str, Array],
) -> Findings:
    """`sound` is with the drift of `config`, and `worn` with that of `leak`."""
    drift, classes = config.drift, config.cards.classes
    decays = drift.decay_h != "off"
    law = f"e^(−t/{as_typed(drift.decay_h)})" if decays else "all"
    kept_gap = max(abs(row["kept"] - row["kept_predicted"]) for row in pots)
    wander_gap = max(
        abs(row["wander_steps"] - row["wander_steps_predicted"])
        / max(row["wander_steps_predicted"], 0.01)
        for row in pots
    )
    fresh, month, year = (sound.at(hours)[0] for hours in (0, MONTH, YEAR))
    blank, relearned = sound.at(5 * YEAR)
    kept = next(row["kept"] for row in pots if row["hours"] == MONTH)
    outlasts = kept < 0.9 and fresh > 1.5 / len(classes) and fresh - month < 0.03
    return Findings(
        opening="All that this machine knows is the position of its knobs. It has one for each "
        "spot of a picture, and each says how much ink at that spot counts toward an answer. We "
        "teach the machine, and then walk away. Real knobs can creep back toward zero, and can "
        "wander at random. Here is what became of ours.",
        first_plot=banks_plot(banks, classes),
        sections=[
            Section(
                "Creeping and wandering",
                (
                    "The creep is like radioactive decay: after t hours a pot should keep a share "
                    f"{law} of its setting. "
                    if decays
                    else "The decay is switched off. "
                )
                + (
                    "The wandering should grow like √t"
                    if drift.walk
                    else "The wandering is switched off"
                )
                + only_if(
                    decays and drift.walk,
                    " at first, and then level off, because the creep pulls it back too",
                )
                + ".",
                _pots_plot(pots),
            ),
            Section(
                "When does it forget?",
                "Shrinking every weight by the same share leaves the largest sum the largest. So "
                "creep alone changes no answer until the weights are tiny, or until what is left "
                "of the pattern is lost in the wandering.",
                _accuracy_plot(sound, worn, len(classes)),
            ),
        ],
        checks=[
            Check(
                f"The pots keep {law} of their setting, to within 0.02.",
                f"The largest difference was {kept_gap:.3f}.",
                kept_gap < 0.02,
                _SOURCE,
            ),
            Check(
                "They wander as far as the formula says, to within 5%.",
                f"The largest difference was {wander_gap:.1%}.",
                wander_gap < 0.05,
                _SOURCE,
            ),
        ],
        observations=[
            f"In a month, accuracy went from {fresh:.1%} to {month:.1%}. With worn pots it went to "
            f"{worn.at(MONTH)[0]:.1%}.",
            f"After five years it was {blank:.1%}, where guessing gives {1 / len(classes):.1%}.",
            f"After {counted(config.training.epochs, 'more epoch')} it was then {relearned:.1%}.",
        ],
        answer=only_if(outlasts, "Longer than its pots do. ")
        + f"After a month the pots kept {kept:.0%} of their setting, and it was right on "
        f"{month:.0%} of cards, against {fresh:.0%} when new. After a year it was {year:.0%}."
        + only_if(blank + 0.1 < fresh < relearned + 0.03, " Training brings it back."),
        questions=[
            only_if(
                decays, "Read the half-life of a weight from the plot. Check it with the formula."
            ),
            "Three sums are 90, 40 and −70. Halve every weight. What are the sums, and who wins?",
            only_if(
                fresh > 0.9,
                "You must keep a machine with worn pots above 90%. How often would you retrain it?",
            ),
            "Would training with larger weights make the memory last longer? What limits that?",
        ],
        caveats=[
            "No record of the Mark I's drift was found, so the rates are assumed. These pots have "
            f"{_rates(drift)}, and worn ones {_rates(leak)}. The shape of the curves is the "
            "lesson; the dates are not history.",
        ],
    )


def _rates(drift: DriftSettings) -> str:
    decay = "no decay" if drift.decay_h == "off" else f"a decay in {drift.decay_h:g} hours"
    return f"{decay} and a wander of {drift.walk:g} steps in the first hour"


def _pots_plot(pots: list[Figures]) -> Plot:
    def draw(figure: Figure) -> None:
        titles = {"kept": "Share of its setting that a pot keeps", "wander_steps": "Steps wandered"}
        hours = [row["hours"] for row in pots]
        for panel, (name, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
            predicted = [row[f"{name}_predicted"] for row in pots]
            panel.plot(hours, predicted, color=BLUE, label="the formula", clip_on=False)
            measured = [row[name] for row in pots]
            panel.plot(hours, measured, "o", color=ORANGE, label="measured", clip_on=False)
            log_axis(panel, "time left alone", list(_NAMED), list(_NAMED.values()))
            panel.set(title=title, ylim=(min(0, *measured), 1.05 * max(1, *measured, *predicted)))
        key(figure, panel)

    return plot("pots", "Measured on all the pots of all the machines.", draw)


def _accuracy_plot(sound: Recovery, worn: Recovery, classes: int) -> Plot:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2, sharey=True)
        for panel, (hours, harmed, retrained) in ((left, sound), (right, worn)):
            # No time at all has no place on a logarithmic scale.
            Recovery(hours[1:], harmed[1:], retrained[1:]).draw(panel, "as it was found")
            draw_guessing(panel, classes)
            log_axis(panel, "time left alone", list(_NAMED), list(_NAMED.values()))
        left.set_title("These pots")
        right.set(title="Worn pots", ylabel="")
        key(figure, left)

    return plot("accuracy", bands(sound.harmed.shape[1]), draw, (8, 3.8))
