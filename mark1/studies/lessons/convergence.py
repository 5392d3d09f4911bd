"""Novikoff's bound: the classic rule makes at most (R/γ)² corrections."""

import math
import threading
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.cards import Deck
from mark1.config import Config, configure
from mark1.report.figures import Plot, plot
from mark1.runs.run import Run, mount, timeline
from mark1.studies.lessons.common.charts import FIRST_SIZE, GREY, key
from mark1.studies.lessons.common.plane import bare, draw_boundary, draw_points
from mark1.studies.lessons.common.points import (
    DIRECTION,
    ON_POINTS,
    ONE_LAYER,
    POINTS_FIXED,
    split_points,
    two_classes,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, only_if
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf
from mark1.text import counted, listed
from mark1.training.events import EpochEnded

MARGINS = (0.5, 0.3, 0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005)
DECKS, POINTS = 8, 500
SCALES = (0.001, 1000.0)
HARDEST = (10, 30, 100, 300)
_SHOWN = (0.5, 0.2, 0.02)
SETUP = Setup(
    [configure("ideal", settings={"training": {"stop_when_converged": True, "epochs": 5000}})],
    ON_POINTS,
    {
        **POINTS_FIXED,
        **ONE_LAYER,
        "units.bias_input": VARIED,
        "training.stop_when_converged": "it counts the corrections until learning ends",
    },
)


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    (config,), chance = what_if.apply(SETUP), np.random.default_rng(seed)
    trials, examples = [], {}
    for margin in MARGINS:
        for deck in range(DECKS):
            points, targets = split_points(POINTS, margin, chance)
            trial, run = _trial(config, points, targets, margin, seed + deck)
            trials.append(trial)
            examples[margin] = Example(points, targets, run.weights[0], trial)
    figures = {
        "trials": trials,
        "scales": SCALES,
        "largest_share_of_bound": max(trial["corrections"] / trial["bound"] for trial in trials),
        "same_after_scaling": all(trial["same_after_scaling"] for trial in trials),
        "hardest_decks": [_hardest(config, count, seed) for count in HARDEST],
    }
    return figures, findings(figures, [examples[margin] for margin in _SHOWN], DIRECTION)


def _learn(config: Config, deck: Deck, seed: int, bound: float, bias_input: float = 1) -> Run:
    """Trained until learning ends, or has broken the bound, or has used all its epochs."""
    run, stop = (
        Run.start(deck, config.changed({"units.bias_input": bias_input}), seed),
        threading.Event(),
    )

    def watch(_: EpochEnded) -> None:
        if run.state.corrections > bound:
            stop.set()

    timeline(run, mount(run, deck), epochs=config.training.epochs, on_epoch=watch, stop=stop).run()
    return run


def _trial(
    config: Config, points: Array, targets: Array, margin: float, seed: int
) -> tuple[Figures, Run]:
    radius = math.sqrt(np.square(points).sum(axis=1).max() + 1)
    bound = (radius / margin) ** 2
    run, *scaled = (
        _learn(config, two_classes(points * by, targets), seed, bound, by) for by in (1, *SCALES)
    )
    counts = [other.state.corrections for other in scaled]
    return {
        "margin": margin,
        "radius": radius,
        "bound": bound,
        "corrections": run.state.corrections,
        "converged": run.state.converged,
        "corrections_scaled": counts,
        "same_after_scaling": set(counts) == {run.state.corrections},
    }, run


def _hardest(config: Config, count: int, seed: int) -> Figures:
    """Each card lights one cell of its own, so R = 1 and γ = 1/√count."""
    deck = two_classes(np.eye(count), np.resize([1, -1], count))
    return {"bound": count, "corrections": _learn(config, deck, seed, count, 0).state.corrections}


_NOVIKOFF = "Novikoff's theorem"


class Example(NamedTuple):
    points: Array
    targets: Array
    weights: Array
    trial: Figures


def findings(figures: Figures, examples: list[Example], direction: Array) -> Findings:
    """`direction` is at right angles to the line that made the decks."""
    trials, hardest = figures["trials"], figures["hardest_decks"]
    closest = figures["largest_share_of_bound"]
    ended, alike = (
        sum(trial[name] for trial in trials) for name in ("converged", "same_after_scaling")
    )
    broke = sum(trial["corrections"] > trial["bound"] for trial in trials)
    reached = all(deck["corrections"] == deck["bound"] for deck in hardest)
    margins = trials[0]["margin"], trials[-1]["margin"]
    wide, narrow = (
        np.mean([trial["corrections"] for trial in trials if trial["margin"] == margin])
        for margin in margins
    )
    outcome = (
        f"With these settings, {broke} of {len(trials)} random decks broke that bound."
        if broke
        else f"None of {len(trials)} random decks took more than {closest:.0%} of that bound."
    )
    return Findings(
        opening="A straight line divides these orange dots from the blue ones, with a gap on "
        "either side. The machine is not told the line. It looks at one dot at a time, guesses "
        "its colour, and corrects a line of its own. Must that ever end? And does the width of "
        "the gap matter?",
        first_plot=_decks_plot(examples, direction),
        sections=[
            Section(
                "The promise",
                "Each dot is a card of two numbers. No card is nearer to the dashed line than γ "
                "(gamma), the margin. Suppose that every weight starts at zero, and that the "
                "machine adds the card to its weights, or takes it away, after each wrong answer.",
                "Think of the weights as an arrow. Each correction moves its tip at least γ in "
                "the right direction, so after k corrections the arrow is at least kγ long. But a "
                "correction comes only after a mistake, and then it adds at most R² to the square "
                "of the arrow's length, where R is the length of the longest card, bias input "
                "included. So the arrow is at most R√k long. Both can be true only while "
                "k ≤ (R/γ)². This is Novikoff's theorem.",
                _bound_plot(trials, hardest),
                "The number of cards is not in the formula, and nor is the scale that they are "
                "measured on: multiply every input by 1,000, and R and γ grow together. "
                + only_if(closest < 0.6, "Random decks stay far below the bound. ")
                + only_if(
                    reached,
                    "No better promise can be made: when each card lights one cell of its own, "
                    "the machine needs all that it is allowed.",
                ),
            ),
        ],
        checks=[
            Check(
                "Learning ends on every deck.",
                f"It ended on {ended} of {len(trials)}.",
                ended == len(trials),
                _NOVIKOFF,
            ),
            Check("No deck needs more than (R/γ)² corrections.", outcome, not broke, _NOVIKOFF),
            Check(
                "Scaling all inputs, the bias input too, changes nothing.",
                f"{alike} of {len(trials)} decks gave the same count at × 0.001, × 1 and × 1,000.",
                alike == len(trials),
                "algebra: every sum grows by the same factor, and keeps its sign",
            ),
            Check(
                "The bound is reached when no two cards share a cell: "
                f"{listed([deck['bound'] for deck in hardest])} corrections.",
                f"{listed([deck['corrections'] for deck in hardest])} corrections.",
                reached,
                "counting: each card has a pot to itself, which must be turned once",
            ),
        ],
        observations=[
            f"It made {wide:,.1f} corrections on average at γ = {margins[0]}, and {narrow:,.0f} at "
            f"γ = {margins[1]}."
        ],
        answer="If a straight line divides the cards, a perfect machine makes at most (R/γ)², "
        "where γ is the gap either side of the line and R is the size of the largest card. "
        + outcome,
        questions=[
            "The margin is halved. What happens to the bound? What happened to the real count?",
            "Why may the machine stop at a line that is not the dashed one?",
            "A deck has R = 2 and γ = 0.1. The machine has just made its 401st correction. "
            "What must be wrong?",
            "One blue card is put deep among the orange ones. What does the theorem promise now?",
        ],
        caveats=[
            "The theorem is about perfect weights, so the lesson starts from the ideal machine. "
            "Real pots have end stops and backlash, and the promise does not cover them.",
            "γ is the margin of the dashed line. Another line may have a wider one, and so give a "
            "smaller bound that also holds.",
            only_if(
                ended < len(trials),
                "A machine was stopped once it had broken the bound, or had used all its epochs.",
            ),
        ],
    )


def _decks_plot(examples: list[Example], direction: Array) -> Plot:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, len(examples))
        for panel, (points, targets, weights, trial) in zip(panels, examples, strict=True):
            count = counted(trial["corrections"], "correction")
            unfinished = only_if(not trial["converged"], ",\nand not finished")
            bare(panel, f"a gap of {trial['margin']}\n{count}{unfinished}")
            draw_points(panel, points, targets, 5)
            draw_boundary(panel, weights, shade=True)
            draw_boundary(panel, np.append(direction, 0), linestyle="--", linewidth=1)

    caption = "The dashed line is the true one. The solid line is where the machine ended."
    return plot("decks", caption, draw, (FIRST_SIZE[0], 2.8))


def _bound_plot(trials: list[Figures], hardest: list[Figures]) -> Plot:
    def draw(figure: Figure) -> None:
        panel = figure.subplots()
        bounds = [trial["bound"] for trial in trials]
        ends = np.array([5, 1.5 * max(bounds)])
        panel.fill_between(ends, ends, ends[1], color="#eeeeee")
        panel.text(15, ends[1] / 12, "impossible for a perfect machine", size=13, color=GREY)
        panel.plot(ends, ends, color="black", label="the bound")
        counts = [trial["corrections"] for trial in trials]
        panel.plot(bounds, counts, "o", markersize=5, label="random decks")
        scaled = [trial["corrections_scaled"][-1] for trial in trials]
        panel.plot(bounds, scaled, "o", markersize=9, mfc="none", label="the same, inputs × 1,000")
        worst = np.array([(deck["bound"], deck["corrections"]) for deck in hardest])
        panel.plot(*worst.T, "D", label="cards that share no cell")
        panel.set(xscale="log", yscale="log", xlim=ends, ylim=(0.7, ends[1]), ylabel="corrections")
        panel.set_xlabel("(R/γ)²: the margin narrows to the right")
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter("{x:,.0f}")
        key(figure, panel)

    return plot("bound", "Each dot is one deck.", draw, (8, 4))
