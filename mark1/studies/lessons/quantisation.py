"""Accuracy against a pot's taps and its travel, when trained that way and when cut afterwards."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.config import Config
from mark1.report.figures import Plot, plot
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import (
    GREEN,
    PLUM,
    bands,
    draw_spread,
    key,
    log_axis,
    percent_axis,
)
from mark1.studies.lessons.common.machines import ON_PICTURES, spread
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
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf

TAPS = (2, 3, 5, 7, 15, 31, 63, 255)
LIMITS = (4, 8, 16, 32, 64, 127)
_SHOWN = (255, 31, 15, 7, 5, 3)
SETUP = Setup(
    [on_shapes("default")],
    ON_PICTURES,
    POT_PER_CELL | dict.fromkeys(("pots.levels", "pots.limit", "pots.motion"), VARIED),
)


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    (config,) = what_if.apply(SETUP)
    shapes = Comparison(config, seed)

    def accuracies(changes: list[dict[str, Any]]) -> Array:
        return np.array(
            [shapes.accuracies(shapes.trained(config.changed(each))) for each in changes]
        )

    fine = shapes.trained(config)
    coarse = [shapes.trained(config.changed(_taps(count))) for count in TAPS]
    found = Measured(
        cut=shapes.harm(fine, TAPS, lambda run, count: run.changed(_taps(count))),
        on_few=np.array([shapes.accuracies(runs) for runs in coarse]),
        minutes=np.array(
            [[_motor_minutes(run, len(shapes.deck)) for run in runs] for runs in coarse]
        ),
        on_ratchet=accuracies([_taps(count) | {"pots.motion": "ratchet"} for count in TAPS]),
        clipped=shapes.harm(fine, LIMITS, lambda run, limit: run.changed(_travel(limit))),
        on_short=accuracies([_travel(limit) for limit in LIMITS]),
        banks={count: bank(fine[0].changed(_taps(count))) for count in _SHOWN},
    )
    figures = {
        "seeds": MACHINES,
        "trained_on_taps": [
            {"taps": count, **spread("accuracy", shares), **spread("motor_minutes", time)}
            for count, shares, time in zip(TAPS, found.on_few, found.minutes, strict=True)
        ],
        "trained_on_ratchet": [
            {"taps": count, **spread("accuracy", shares)}
            for count, shares in zip(TAPS, found.on_ratchet, strict=True)
        ],
        "taps_cut_afterwards": recovery_figures(found.cut, "taps"),
        "trained_on_travel": [
            {"limit": limit, **spread("accuracy", shares)}
            for limit, shares in zip(LIMITS, found.on_short, strict=True)
        ],
        "travel_cut_afterwards": recovery_figures(found.clipped, "limit"),
    }
    return figures, findings(config, found)


def _taps(count: int) -> dict[str, Any]:
    return {"pots.levels": count}


def _travel(limit: int) -> dict[str, Any]:
    """End stops at ±`limit`, with the taps still one step apart."""
    return {"pots.limit": limit, "pots.levels": 2 * limit + 1}


def _motor_minutes(run: Run, cards: int) -> float:
    """The time on the clock that was not spent looking at cards."""
    return (run.machine.clock_us - run.state.epochs * cards * run.machine.exposure_us) / 60e6


class Measured(NamedTuple):
    """An array has a row for each count of taps, or each travel, and a column for each machine."""

    cut: Recovery
    on_few: Array
    minutes: Array
    on_ratchet: Array
    clipped: Recovery
    on_short: Array
    banks: dict[int, Array]
    """One machine's pots, cut to so many taps."""


def findings(config: Config, found: Measured) -> Findings:
    cut, step = found.cut, config.training.step
    smooth, minutes, ratchet = (
        dict(zip(cut.amounts, rows.mean(axis=1), strict=True))
        for rows in (found.on_few, found.minutes, found.on_ratchet)
    )
    short = dict(zip(found.clipped.amounts, found.on_short.mean(axis=1), strict=True))
    full, (rounded, mended) = smooth[255], cut.at(3)
    learns = full > 1.5 / len(config.cards.classes)
    three_do, leaps = learns and full - smooth[3] < 0.03, smooth[3] - ratchet[3] > 0.03
    half_gap = float(config.pots.limit) / 2
    moved = np.abs(found.banks[3] - found.banks[255]).max()
    return Findings(
        opening="This machine has one knob for each spot of a picture, and each says how much ink "
        "at that spot counts toward an answer. A good knob has 255 positions. A cheap one may "
        "have only three: for, against, and zero. We teach the machine, and then round every "
        "knob to fewer positions. When do you think it stops working?",
        first_plot=banks_plot(
            {f"{count} positions": bank for count, bank in found.banks.items()},
            config.cards.classes,
        ),
        sections=[
            Section(
                "Fewer taps",
                "A pot's shaft turns smoothly, but its contact touches only certain places, called "
                "taps. Above, each weight was rounded to the nearest of fewer taps. "
                + only_if(
                    learns and full - cut.at(5)[0] < 0.04,
                    "Five are enough, since a sum of many rounded weights is still near the true "
                    "one: the errors mostly cancel.",
                ),
                "Or we can train on the cheap pots from the start. Small corrections then add up "
                "unseen in the shaft, until the contact jumps to the next tap. "
                + only_if(
                    three_do,
                    "That hardly hurts, because the machine goes on correcting until the coarse "
                    "weights work.",
                ),
                _taps_plot(found),
            ),
            Section(
                "No shaft between the taps",
                "So those taps had help: the shaft held all the fine detail. A stepping motor or a "
                "digital pot has no such place. It is a ratchet, which moves by whole taps. Asked "
                "for a tenth of a tap, it moves one tap in one pulse out of ten, by chance, and "
                "forgets the other nine.",
                _ratchet_plot(found),
                "On average a ratchet moves just as far as a shaft. "
                + only_if(
                    leaps,
                    "But on few taps each move is a leap, which undoes much of what was learned. ",
                )
                + only_if(
                    learns and step > 2 and full - ratchet[255] < 0.02,
                    f"On many taps it does no harm, because one correction, of up to {step:g} "
                    "steps, crosses several taps, and only the last little piece is left to "
                    "chance.",
                ),
            ),
            Section(
                "Less travel",
                "Now we move the end stops closer together. Travel is counted in steps: the usual "
                f"pot goes 127 each way. The size of a correction is {step:g}, and whatever would "
                "take a pot past a stop is lost. "
                + only_if(
                    step >= 4 and full - short[4] > 0.1,
                    "When a single correction can throw a pot from zero to a stop, the last few "
                    "cards wipe out the earlier ones.",
                ),
                _travel_plot(found.clipped, found.on_short),
            ),
        ],
        checks=[
            Check(
                "Rounding to 3 taps moves no weight by more than half the gap between them: "
                f"{half_gap:g} steps.",
                f"The largest move in the first picture was {moved:g}.",
                moved <= half_gap,
                "arithmetic",
            )
        ],
        observations=[
            f"Cutting 255 taps to 31 after training took accuracy from {full:.1%} to "
            f"{cut.at(31)[0]:.1%}.",
            f"Cutting to 3 taps gave {rounded:.1%}, and more training then gave {mended:.1%}.",
            f"Training on 3 taps from the start gave {smooth[3]:.1%}. The motors ran for "
            f"{minutes[3]:.0f} minutes, against {minutes[255]:.0f} on 255 taps.",
            f"A ratchet gave {ratchet[3]:.1%} on 3 taps, and {ratchet[63]:.1%} on 63.",
            f"Training with end stops at ±8 gave {short[8]:.1%}.",
        ],
        answer=only_if(three_do, "Three can do, if a smooth shaft remembers what they cannot. ")
        + f"Trained on three taps, it got {smooth[3]:.0%} right, against {full:.0%} on 255. A "
        f"ratchet with three got {ratchet[3]:.0%}. Cutting a trained machine to three gave "
        f"{rounded:.0%}.",
        questions=[
            "255 taps need 8 bits. How many bits do 15 taps need? And 3?",
            only_if(
                np.mean(found.banks[3] == 0) > 0.5,
                "Why does rounding to three taps turn most of the picture white?",
            ),
            only_if(
                cut.at(2)[0] > rounded,
                "Two taps have none at zero. Why is cutting to two better than cutting to three?",
            ),
            "A phone runs a network that was trained elsewhere, with its weights rounded to save "
            "memory. Which line of the plot is that? What could its makers do better?",
            "Why must a ratchet take the remainder by chance? What would it learn on 3 taps if it "
            "always rounded to the nearest tap?",
            "With short travel, would a larger or a smaller correction help? Why?",
        ],
        caveats=[
            "The number of taps, the travel and the motors' speed are assumed: no record of the "
            "Mark I's was found.",
            "A real ratchet has no chance built into it. Whatever drives it has to throw the dice.",
        ],
    )


def _taps_plot(found: Measured) -> Plot:
    def draw(figure: Figure) -> None:
        (left, right), cut = figure.subplots(1, 2), found.cut
        cut.draw(left, "cut after training")
        draw_spread(left, cut.amounts, found.on_few, "trained on few taps", color=GREEN, marker="^")
        draw_spread(right, cut.amounts, found.minutes, "", color=GREEN, marker="^")
        left.set_ylim(min(0.6, cut.harmed.min(), cut.retrained.min(), found.on_few.min()), 1)
        right.set(ylabel="minutes of motor time", ylim=(0, None))
        for panel, title in ((left, "The cost in accuracy"), (right, "The cost in time")):
            log_axis(panel, "taps", cut.amounts)
            panel.set_title(title)
        key(figure, left)

    return plot("taps", bands(found.on_few.shape[1]), draw, (8, 3.8))


def _ratchet_plot(found: Measured) -> Plot:
    def draw(figure: Figure) -> None:
        panel, taps = figure.subplots(), found.cut.amounts
        draw_spread(
            panel, taps, found.on_few, "trained with a smooth shaft", color=GREEN, marker="^"
        )
        draw_spread(panel, taps, found.on_ratchet, "trained with a ratchet", color=PLUM, marker="D")
        percent_axis(panel, lowest=min(0.6, found.on_ratchet.min(), found.on_few.min()))
        log_axis(panel, "taps", taps)
        key(figure, panel)

    return plot("ratchet", bands(found.on_few.shape[1]), draw, (8, 3.4))


def _travel_plot(clipped: Recovery, on_short: Array) -> Plot:
    def draw(figure: Figure) -> None:
        panel, limits = figure.subplots(), clipped.amounts
        clipped.draw(panel, "cut after training")
        draw_spread(panel, limits, on_short, "trained on short travel", color=GREEN, marker="^")
        log_axis(panel, "end stops, in steps", limits, [f"±{limit}" for limit in limits])
        key(figure, panel)

    return plot("travel", bands(on_short.shape[1]), draw, (8, 3.4))
