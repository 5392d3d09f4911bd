"""Every learning rule on the same cards, clean and mislabelled, and three losses side by side."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mark1.array import Array
from mark1.config import Config, configure
from mark1.report.figures import COLOURS, Plot, plot
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import (
    BLUE,
    FIRST_SIZE,
    GREEN,
    ORANGE,
    PLUM,
    key,
    percent_axis,
)
from mark1.studies.lessons.common.machines import seeds, spread, trained
from mark1.studies.lessons.common.other_learners import LOSSES, PENALTY, Voters, fit, gather_voters
from mark1.studies.lessons.common.plane import bare, draw_answers, draw_boundary, draw_points, grid
from mark1.studies.lessons.common.points import (
    ON_POINTS,
    ONE_LAYER,
    POINTS_FIXED,
    split_points,
    two_classes,
    with_bias,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, Table, only_if
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf
from mark1.text import counted, listed
from mark1.training.rules import RULES

DECKS, POINTS, UNSEEN, WRONG = 16, 150, 500, 0.15
_OFF_CENTRE = 0.5
"""Moves the cards from the origin, so that the bias has to be learned too."""
_VIEW = _OFF_CENTRE - 1.05, _OFF_CENTRE + 1.05
_TRAINING = {"epochs": 60, "shuffle": False, "share_step": True, "margin": 2, "hand_error": 0.2}
SETUP = Setup(
    [configure("ideal", settings={"training": {**_TRAINING, "rule": rule}}) for rule in RULES],
    ON_POINTS,
    {**POINTS_FIXED, **ONE_LAYER, "training.rule": VARIED},
)


class Lines(NamedTuple):
    """Cards, and the weights that each way of learning found for them."""

    points: Array
    targets: Array
    weights: dict[str, Array]


class Trial(NamedTuple):
    """All the rules, trained on one deck."""

    points: Array
    targets: Array
    runs: dict[str, Run]
    voters: Voters
    accuracy: dict[str, float]
    """On unseen cards with true labels."""


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    configs = dict(zip(RULES, what_if.apply(SETUP), strict=True))
    clean, noisy = (
        [_trial(configs, deck, wrong) for deck in seeds(seed, DECKS)] for wrong in (0, WRONG)
    )
    first = noisy[0]
    few = _three_lines(configs["classic"], *_cards(24, np.random.default_rng(seed), 0.3), seed)
    many = _three_lines(configs["classic"], first.points, first.targets, seed)
    figures = {
        "separable": _figures(clean),
        "noisy": _figures(noisy),
        "losses": {
            name: {
                "weights": weights,
                "margin": _gap(weights, few),
                "noisy_weights": many.weights[name],
            }
            for name, weights in few.weights.items()
        },
    }
    lines = Lines(
        first.points, first.targets, {rule: run.weights[0] for rule, run in first.runs.items()}
    )
    places = grid(_VIEW, 50)
    shown = Shown(_VIEW, lines, (places, first.voters.lean(places)), few, many)
    return figures, findings(figures, configs["classic"], WRONG, shown, LOSSES, PENALTY)


def _cards(count: int, chance: np.random.Generator, margin: float = 0.1) -> tuple[Array, Array]:
    points, targets = split_points(count, margin, chance)
    return points + _OFF_CENTRE, targets


def _trial(configs: dict[str, Config], seed: int, wrong: float) -> Trial:
    chance = np.random.default_rng(seed)
    (points, targets), (unseen, truth) = _cards(POINTS, chance), _cards(UNSEEN, chance)
    targets[chance.choice(POINTS, round(wrong * POINTS), replace=False)] *= -1
    deck, test = two_classes(points, targets), two_classes(unseen, truth)
    runs = {rule: trained(deck, config, seed) for rule, config in configs.items()}
    voters = gather_voters(points, targets, configs["classic"].training.epochs)
    accuracy = {rule: run.test(test).accuracy for rule, run in runs.items()}
    accuracy["voted"] = float(np.mean(voters.lean(unseen) * truth > 0))
    return Trial(points, targets, runs, voters, accuracy)


def _three_lines(config: Config, points: Array, targets: Array, seed: int) -> Lines:
    """The machine's line, and those with the least hinge and logistic loss."""
    run = trained(two_classes(points, targets), config, seed, epochs=5 * config.training.epochs)
    fitted = {name: fit(LOSSES[name], points, targets) for name in ("hinge", "logistic")}
    return Lines(points, targets, {"perceptron": run.weights[0], **fitted})


def _gap(weights: Array, cards: Lines) -> float:
    """From the line to the nearest card. Negative if a card is on the wrong side."""
    leads = with_bias(cards.points) @ weights * cards.targets
    return float(leads.min() / (np.linalg.norm(weights[:2]) or 1))


def _figures(trials: list[Trial]) -> Figures:
    figures = {
        rule: spread("test_accuracy", [trial.accuracy[rule] for trial in trials])
        for rule in trials[0].accuracy
    }
    for rule in RULES:
        figures[rule] |= {
            "decks_learned": sum(trial.runs[rule].train_accuracy == 1 for trial in trials),
            "criterion_per_epoch": [epoch.criterion for epoch in trials[0].runs[rule].curve],
        }
    return figures


_CORRECTING = ("classic", "margin", "batch", "pairs")
"""The rules that a convergence theorem covers."""
_DOES = {
    "classic": "After a wrong answer, add the card's numbers to the weights, or take them away.",
    "margin": "The same, but also after an answer that was only just right.",
    "hebb": "Add or take away every card, right or wrong. This is called forced learning.",
    "gamma": "Forced learning in which the weights always keep the same total.",
    "batch": "Save up the corrections, and make them all at the end of the epoch.",
    "pairs": "As classic, taking a card of each colour in turn.",
    "averaged": "As classic; at the end, turn to the average of all the weights so far.",
    "hand": "As classic, by a person who turns each knob a little too much or too little.",
    "voted": "Keep every past line, and let each vote by how long it lasted.",
}
Losses = Mapping[str, Callable[[Array], Array]]


class Shown(NamedTuple):
    view: tuple[float, float]
    by_rule: Lines
    votes: tuple[Array, Array]
    """A grid of places, and the voted perceptron's sums there."""
    by_loss_clean: Lines
    by_loss_noisy: Lines


def findings(
    figures: Figures, config: Config, wrong: float, shown: Shown, losses: Losses, penalty: float
) -> Findings:
    """`wrong` is the share of wrong labels in the noisy decks."""
    kinds = {
        "labels all true": figures["separable"],
        f"{wrong:.0%} of labels wrong": figures["noisy"],
    }
    clean, noisy = (
        {rule: row["test_accuracy"] for rule, row in kind.items()} for kind in kinds.values()
    )
    runs = len(figures["noisy"]["classic"]["test_accuracy_by_seed"]) * len(_CORRECTING)
    learned = sum(figures["separable"][rule]["decks_learned"] for rule in _CORRECTING)
    gaps = {name: row["margin"] for name, row in figures["losses"].items()}
    alike = min(clean[rule] for rule in _CORRECTING) > 0.98
    averaging_helps = noisy["averaged"] > noisy["classic"] + 0.03
    return Findings(
        opening="The machine must find a line with orange dots on one side and blue dots on the "
        f"other. But somebody was careless, and gave {wrong:.0%} of the dots the wrong colour. "
        "Here are two ways to learn. One keeps its last line, wherever the last mistake pushed "
        "it. The other takes the average of all the lines that it tried. Which would you trust?",
        first_plot=_two_rules_plot(shown, figures["noisy"]),
        sections=[
            Section(
                "Nine rules",
                "A rule says when the pots are turned, and how far. Those two were classic and "
                "averaged. Each dot is a card of two numbers, and its colour is its label.",
                Table(
                    ["rule", "what it does"],
                    [(rule, _DOES.get(rule, "")) for rule in clean],
                    words=True,
                ),
                f"Each rule gets {len(shown.by_rule.points)} cards that a line divides, for "
                f"{counted(config.training.epochs, 'epoch')}. Then it starts again with the same "
                f"cards, {wrong:.0%} of them given the wrong label. Both times it is tested on new "
                "cards with true labels.",
                _accuracy_plot(kinds),
                "With wrong labels no line is right, so the classic rule never rests. "
                + only_if(
                    averaging_helps,
                    "It ends wherever the last few mistakes threw it. Averaging and voting use "
                    "all of its lines instead.",
                ),
                _boundaries_plot(shown, figures["noisy"]),
            ),
            Section(
                "Going downhill",
                "Give each wrong answer a cost: how far its sum was on the wrong side of zero. "
                "The total is called the perceptron criterion. A correction is meant to lower "
                "the cost of one card, and may well raise the cost of others.",
                _criterion_plot(kinds),
            ),
            Section(
                "Other costs, other lines",
                "Call a card's sum its lead, counted positive when the answer is right. A way to "
                "turn the lead into a cost is called a loss. The perceptron is content with any "
                "lead above zero. The hinge loss wants a lead of 1. The logistic loss is never "
                "quite content.",
                _losses_plot(shown, losses),
            ),
        ],
        checks=[
            Check(
                f"Given time, {listed(_CORRECTING)} each learn every deck that a line divides.",
                f"{learned} of {runs} runs did.",
                learned == runs,
                "the perceptron convergence theorem",
            ),
        ],
        observations=[
            f"With true labels, classic got {clean['classic']:.1%} right. Forced learning got "
            f"{clean['hebb']:.1%} (hebb) and {clean['gamma']:.1%} (gamma), and a person's hand "
            f"{clean['hand']:.1%}.",
            f"With wrong labels, classic got {noisy['classic']:.1%}, averaged "
            f"{noisy['averaged']:.1%} and voted {noisy['voted']:.1%}.",
            only_if(
                min(gaps.values()) > 0,
                f"On a few clean cards, the nearest was {gaps['hinge']:.2f} from the hinge's line, "
                f"and {gaps['perceptron']:.2f} from the perceptron's.",
            ),
        ],
        answer=only_if(
            alike, "On clean cards hardly at all, so long as mistakes are what turns them. "
        )
        + ("With wrong labels it does: the" if averaging_helps else "With wrong labels, the")
        + f" classic rule was right on {noisy['classic']:.0%} of unseen cards, and the same rule "
        f"with averaging on {noisy['averaged']:.0%}.",
        questions=[
            "Which rule would you choose for cards that were labelled in a hurry? Why?",
            "Set every weight to zero. What is the perceptron criterion? And the hinge loss?",
            "Why can the voted perceptron not be built from one set of pots?",
            only_if(
                clean["hand"] > 0.98,
                "A clumsy hand still does well on clean cards. What happens to its slips?",
            ),
        ],
        caveats=[
            "These are cards of two numbers. Forced learning was meant for hundreds of A-units: "
            "the lesson on the alphabet tries it there.",
            "The voted perceptron and the hinge and logistic lines are worked out beside the "
            f"machine, with perfect weights, the last two with a penalty of {penalty:g} on large "
            "ones.",
            f"The hand's error, {config.training.hand_error:.0%} of each turn, is assumed.",
        ],
    )


def _draw_rule(panel: Axes, shown: Shown, rule: str, title: str, size: float) -> None:
    points, targets, weights = shown.by_rule
    bare(panel, title, *shown.view)
    draw_points(panel, points, targets, size)
    if rule in weights:
        draw_boundary(panel, weights[rule], shade=True)
    else:
        draw_answers(panel, *shown.votes)


def _two_rules_plot(shown: Shown, noisy: Figures) -> Plot:
    def draw(figure: Figure) -> None:
        titles = {"classic": "The last line", "averaged": "The average line"}
        for panel, (rule, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
            right = noisy[rule]["test_accuracy_by_seed"][0]
            _draw_rule(panel, shown, rule, f"{title}\n{right:.0%} right on new dots", 16)

    caption = "The machine answers “orange” on the orange side of its line."
    return plot("two-rules", caption, draw, FIRST_SIZE)


def _accuracy_plot(kinds: dict[str, Figures]) -> Plot:
    def draw(figure: Figure) -> None:
        panel = figure.subplots()
        for (kind, rules), side, colour in zip(kinds.items(), (-1, 1), COLOURS, strict=False):
            shares = np.array([row["test_accuracy_by_seed"] for row in rules.values()])
            x = np.arange(len(shares)) + side * 0.2
            panel.bar(x, shares.mean(axis=1), 0.38, color=colour, alpha=0.75, label=kind)
            panel.plot(x, shares, ".", color="black", markersize=3, alpha=0.5, clip_on=False)
        panel.set_xticks(range(len(x)), list(rules))
        percent_axis(panel)
        key(figure, panel)

    return plot("accuracy", "A dot is one deck, and a bar is their average.", draw, (8, 3.4))


def _boundaries_plot(shown: Shown, noisy: Figures) -> Plot:
    def draw(figure: Figure) -> None:
        panels = figure.subplots(2, -(-len(noisy) // 2)).ravel()
        for panel, (rule, row) in zip(panels, noisy.items(), strict=False):
            _draw_rule(panel, shown, rule, f"{rule}: {row['test_accuracy_by_seed'][0]:.0%}", 6)
        for spare in panels[len(noisy) :]:
            spare.set_axis_off()

    caption = "Where each rule ended on one deck with wrong labels, and its score on unseen cards."
    return plot("boundaries", caption, draw, (8, 3.8))


def _criterion_plot(kinds: dict[str, Figures]) -> Plot:
    def draw(figure: Figure) -> None:
        for panel, (kind, rules) in zip(figure.subplots(1, 2), kinds.items(), strict=True):
            for rule, colour in (("classic", BLUE), ("margin", GREEN), ("batch", ORANGE)):
                costs = rules[rule]["criterion_per_epoch"][:20]
                panel.plot(
                    range(1, len(costs) + 1), costs, ".-", color=colour, label=rule, clip_on=False
                )
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            panel.set(title=kind, xlabel="epoch", ylabel="criterion", ylim=(0, None))
        key(figure, panel)

    return plot(
        "criterion",
        "The first epochs of one deck. While every weight is zero, so is the criterion.",
        draw,
    )


def _losses_plot(shown: Shown, losses: Losses) -> Plot:
    decks = {
        "A few clean cards": shown.by_loss_clean,
        "Cards with wrong labels": shown.by_loss_noisy,
    }
    styles: dict[str, dict[str, Any]] = {
        "perceptron": {"color": "black"},
        "hinge": {"color": GREEN, "linewidth": 2.5},
        "logistic": {"color": PLUM, "linewidth": 2, "linestyle": "--"},
    }

    def draw(figure: Figure) -> None:
        first, *others = figure.subplots(1, 3)
        leads = np.linspace(-2, 3, 101)
        for name, loss in losses.items():
            first.plot(leads, loss(leads), label=name, **styles[name])
        first.set(title="What one card costs", xlabel="its lead", ylabel="loss")
        for panel, (title, lines) in zip(others, decks.items(), strict=True):
            bare(panel, title, *shown.view)
            draw_points(panel, lines.points, lines.targets, 16)
            for name, weights in lines.weights.items():
                draw_boundary(panel, weights, **styles[name])
        key(figure, first)

    return plot("losses", "Three losses, and the line that each one leads to.", draw)
