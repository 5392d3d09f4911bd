"""The experiments reported of the 1960 machine: the alphabet, noise, and an unreliable trainer."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mark1.array import Array
from mark1.cards import Deck
from mark1.config import Config, configure
from mark1.hardware.inference import read
from mark1.report.figures import Plot, plot
from mark1.runs.run import Run
from mark1.studies.lessons.common.charts import (
    FIRST_SIZE,
    GREY,
    bands,
    draw_cards,
    draw_guessing,
    draw_spread,
    key,
    percent_axis,
    share_axis,
)
from mark1.studies.lessons.common.luck import within_luck
from mark1.studies.lessons.common.machines import (
    CARDS,
    ON_PICTURES,
    SHAPES_ONLY,
    as_seen,
    decks,
    seeds,
    spread,
    trained,
)
from mark1.studies.lessons.findings import Check, Figures, Findings, Section, only_if
from mark1.studies.lessons.what_if import VARIED, Setup, WhatIf
from mark1.text import counted

MACHINES = 12
FLIPPED = WRONG = (0, 0.1, 0.2, 0.3, 0.4, 0.5)
_PRINTED = CARDS | {"by_hand": 0, "tilt_deg": 3}
_ALPHABET = {
    "cards": _PRINTED | {"classes": "letters", "count": 40, "test_count": 10},
    "training.epochs": 40,
}
_E_AND_X = {
    "cards": _PRINTED | {"classes": "E,X", "count": 100, "test_count": 150},
    "plugboard.a_units": 240,
    "training.epochs": 10,
}
SETUP = Setup(
    [configure("1960", settings=own) for own in (_ALPHABET, _E_AND_X)],
    ON_PICTURES,
    {
        **dict.fromkeys(("training.rule", "training.wrong_labels"), VARIED),
        **dict.fromkeys(
            ("cards.classes", *SHAPES_ONLY), "its cards are the letters of the reports"
        ),
        "units.code": "it shows the five lamps of a binary code",
    },
)


def measure(seed: int, what_if: WhatIf) -> tuple[Figures, Findings]:
    config, two = what_if.apply(SETUP)
    varied, others = decks(config, seed)
    alphabet = varied[: len(varied.labels)]
    runs, on_many = (
        [trained(deck, config, machine) for machine in seeds(seed, MACHINES)]
        for deck in (alphabet, varied)
    )
    # A run that stops early had no errors left.
    errors = np.zeros((MACHINES, config.training.epochs), np.int64)
    for row, run in zip(errors, runs, strict=True):
        row[: len(run.curve)] = [epoch.errors for epoch in run.curve]
    needed = [None if row.min() else int(row.argmin()) + 1 for row in errors]
    one_print, many_prints = (
        np.mean([run.test(others).accuracy for run in group]) for group in (runs, on_many)
    )
    deck, unseen = decks(two, seed)
    noise, noisy_cards = _with_noise(two, deck, unseen, seed)
    figures = {
        "alphabet": {
            "letters": len(alphabet.labels),
            "bits": len(runs[0].weights),
            "exposures_to_no_errors": max(filter(None, needed)) if all(needed) else None,
            "exposures_by_seed": needed,
            "errors_after_40_exposures": int(errors[:, :40][:, -1].max()),
            "accuracy": np.mean([run.train_accuracy for run in runs]),
            "machines_without_error": sum(run.train_accuracy == 1 for run in runs),
            "accuracy_on_other_prints": one_print,
            "accuracy_on_other_prints_trained_on_many": many_prints,
        },
        "e_against_x": noise,
        "wrong_trainer": {
            rule: _with_wrong_trainer(two, rule, deck, unseen, seed)
            for rule in ("classic", "gamma")
        },
    }
    sums = read(runs[0].machine, runs[0].input_spec.ink(alphabet, config)).sums
    shown = Shown(as_seen(runs[0], alphabet, slice(None)), sums, errors, noisy_cards)
    return figures, findings(figures, config, two, shown)


def _with_noise(config: Config, deck: Deck, unseen: Deck, seed: int) -> tuple[Figures, Array]:
    """Accuracy against the share of flipped cells, and a test card for each share."""
    chance, eye = np.random.default_rng(seed), config.retina
    # The cells are flipped before the machine's own retina and its flaws see them.
    sound = configure(
        "1960",
        settings={
            "optics": config.optics.model_dump(),
            "retina": {"rows": eye.rows, "columns": eye.columns},
        },
    )

    def speckled(cards: Deck, share: float | Array) -> Deck:
        cells = as_seen(Run.start(cards, sound), cards, slice(None)) > 0
        flips = chance.random(cells.shape) < np.reshape(share, (-1, 1, 1))
        return Deck.from_arrays(cells ^ flips, np.array(cards.labels)[cards.classes])

    both = [speckled(unseen, share) for share in FLIPPED]
    only_e = [speckled(unseen, share * (unseen.classes == 0)) for share in FLIPPED]
    figures = {}
    for name, share, tests in (
        ("trained_clean", 0, both),
        ("trained_noisy", NOISY_TRAINING, both),
        ("noise_on_e_only", 0, only_e),
    ):
        practice = speckled(deck, share)
        runs = [trained(practice, config, machine) for machine in seeds(seed, MACHINES)]
        figures[name] = [
            {"flipped": flipped, **spread("accuracy", [run.test(test).accuracy for run in runs])}
            for flipped, test in zip(FLIPPED, tests, strict=True)
        ]
    cards = np.array([test.cards[turn % 2] for turn, test in enumerate(both)])
    return figures, cards.reshape(-1, eye.rows, eye.columns)


def _with_wrong_trainer(
    config: Config, rule: str, deck: Deck, unseen: Deck, seed: int
) -> list[Figures]:
    rows = []
    for wrong in WRONG:
        changed = config.changed({"training": {"rule": rule, "wrong_labels": wrong}})
        shares = [
            trained(deck, changed, machine).test(unseen).accuracy
            for machine in seeds(seed, MACHINES)
        ]
        rows.append({"wrong": wrong, **spread("accuracy", shares)})
    return rows


NOISY_TRAINING = 0.2
"""The share of flipped cells on the noisy training cards."""
_RULE_NAMES = {"classic": "error correction", "gamma": "forced learning"}


class Shown(NamedTuple):
    alphabet: Array
    """As the retina sees it."""
    sums: Array
    """Of one trained machine, for each letter."""
    errors: Array
    """A row for each machine, and a column for each epoch."""
    noisy_cards: Array


def findings(figures: Figures, config: Config, two: Config, shown: Shown) -> Findings:
    """`config` is the machine for the alphabet, and `two` that for E against X."""
    alphabet, noise, trainer = figures["alphabet"], figures["e_against_x"], figures["wrong_trainer"]
    (machines, exposures), perfect = shown.errors.shape, alphabet["machines_without_error"]
    needed = [count for count in alphabet["exposures_by_seed"] if count]
    one_print, many_prints = (
        alphabet["accuracy_on_other_prints"],
        alphabet["accuracy_on_other_prints_trained_on_many"],
    )
    clean, hardened, one_sided = (
        {row["flipped"]: row["accuracy"] for row in rows} for rows in noise.values()
    )
    corrected, forced = (
        {row["wrong"]: row["accuracy"] for row in rows} for rows in trainer.values()
    )
    looks = counted(exposures, "look")
    learned = f"{perfect} of {machines} machines made no error after {looks} at each letter."
    return Findings(
        opening="In June 1960 the US Navy announced a machine that could learn the alphabet. This "
        f"is a model of it. It looks at a letter through {shown.alphabet[0].size:,} light sensors, "
        "and answers with five lamps, each on (1) or off (0). A should give 00000, B 00001, C "
        "00010, and so on. When a lamp is wrong, motors turn its knobs a little.",
        first_plot=_alphabet_plot(shown),
        sections=[
            Section(
                "Twenty-six letters, five lamps",
                f"This machine has {counted(config.plugboard.a_units, 'A-unit')}, and each lamp "
                "has its own pots. The real one had 512 A-units, and is said to have made no "
                "errors after 40 looks at each letter.",
                _errors_plot(shown.errors),
                "Knowing 26 cards is remembering, which is not yet reading. On other prints of "
                f"the letters these machines are right {one_print:.0%} of the time. Trained on "
                f"{counted(config.cards.count, 'print')} of each letter, they get "
                f"{many_prints:.0%}.",
            ),
            Section(
                "E against X, in a snowstorm",
                f"Now there are two letters and {counted(two.plugboard.a_units, 'A-unit')}, and we "
                "flip some of the cells at random, which is called noise. When half are flipped, "
                "nothing of the letter is left. We also try training on noisy cards, and a test in "
                "which only the Es are noisy.",
                _noise_cards_plot(shown.noisy_cards, list(clean)),
                _noise_plot(noise, machines),
            ),
            Section(
                "A trainer who is sometimes wrong",
                "Error correction trusts every word, so one false label can undo what was right. "
                "Forced learning turns the pots a little toward the named letter on every card. "
                + only_if(
                    forced[0.3] > 0.8, "True and false labels then cancel, and the majority wins."
                ),
                _trainer_plot(trainer, machines),
            ),
        ],
        checks=[
            Check(
                "The letters that it was trained on are read without error.",
                learned,
                perfect == machines,
                "the caption of US Navy photograph 330-PSA-80-60, released on 24 June 1960",
            ),
            Check(
                "With half the cells flipped, the machine only guesses.",
                f"{clean[0.5]:.1%} right.",
                within_luck(clean[0.5], 2 * two.cards.test_count, 0.5),
                "probability: such a card says nothing of its letter",
            ),
        ],
        observations=[
            f"The first round with no error came after {min(needed)} to {max(needed)} looks, on "
            f"{counted(len(needed), 'machine')}."
            if needed
            else "No machine had a round with no error.",
            f"Clean unseen cards of E and X were {clean[0]:.1%} right.",
            f"With a fifth of the cells flipped they were {clean[0.2]:.1%} right, and "
            f"{hardened[0.2]:.1%} after training on noisy cards.",
            "With a trainer who is right only 70% of the time, forced learning got "
            f"{forced[0.3]:.1%}, and error correction {corrected[0.3]:.1%}.",
        ],
        answer=only_if(perfect == machines, "The 26 cards that it is shown, yes. ")
        + f"{learned} They read {one_print:.0%} of other prints of the same letters.",
        questions=[
            "Five lamps can show 32 patterns. What should we say when the machine shows 11111?",
            "O and Q look alike. How many of their lamps differ? Design a kinder code.",
            "Which is harder to learn from: cards with half their cells flipped, or all? Why?",
            "How can a pupil end up better than the teacher? When would that stop working?",
        ],
        caveats=[
            "The numbers in the reports are known only from secondary accounts. The typeface, the "
            "wires to each A-unit, the step and the hardware's flaws are assumed.",
            only_if(
                config.optics.framing not in ("none", "camera"),
                "The camera centres and scales each letter. The real machine had nothing of the "
                "kind: the lesson history does without.",
            ),
            "A secondary account gives about 75% for E against X with noise on one of the two "
            "letters, of a kind and amount not known. Here, wiping out E alone gives "
            f"{one_sided[0.5]:.0%}. Guessing on half of the cards would give 75%.",
            "The trainer's mistakes are drawn afresh each time that a card is shown. Forced "
            "learning is Rosenblatt's gamma system.",
        ],
    )


def _alphabet_plot(shown: Shown) -> Plot:
    def draw(figure: Figure) -> None:
        codes = ["".join("1" if total > 0 else "0" for total in row[::-1]) for row in shown.sums]
        draw_cards(figure, shown.alphabet, codes, 9)

    caption = "Each letter as the machine sees it, under the lamps that it lights after training."
    return plot("alphabet", caption, draw, (FIRST_SIZE[0], 2.8))


def _errors_plot(errors: Array) -> Plot:
    def draw(figure: Figure) -> None:
        panel = figure.subplots()
        draw_spread(panel, range(1, errors.shape[1] + 1), errors.T, "")
        panel.set(xlabel="looks at each letter", ylabel="letters wrong", ylim=(0, 26))

    return plot("errors", bands(len(errors)), draw, (8, 2.6))


def _noise_cards_plot(cards: Array, shares: list[float]) -> Plot:
    def draw(figure: Figure) -> None:
        draw_cards(figure, cards, [f"{share:.0%} flipped" for share in shares], len(shares))

    return plot("noisy-cards", "E and X by turns.", draw, (8, 1.6))


def _draw_rows(panel: Axes, rows: list[Figures], x: str, label: str, marker: str) -> None:
    shares = [row["accuracy_by_seed"] for row in rows]
    draw_spread(panel, [row[x] for row in rows], shares, label, marker=marker)


def _noise_plot(noise: Figures, machines: int) -> Plot:
    def draw(figure: Figure) -> None:
        panel = figure.subplots()
        labels = "trained clean", f"trained with {NOISY_TRAINING:.0%} flipped", "noise on E only"
        for rows, label, marker in zip(noise.values(), labels, "os^", strict=True):
            _draw_rows(panel, rows, "flipped", label, marker)
        draw_guessing(panel, 2)
        percent_axis(panel, lowest=0.4)
        share_axis(panel, "cells flipped in the test")
        key(figure, panel)

    return plot("noise", bands(machines), draw)


def _trainer_plot(trainer: Figures, machines: int) -> Plot:
    def draw(figure: Figure) -> None:
        panel = figure.subplots()
        for (rule, rows), marker in zip(trainer.items(), "os", strict=True):
            _draw_rows(panel, rows, "wrong", _RULE_NAMES[rule], marker)
        wrong = np.array([row["wrong"] for row in rows])
        panel.plot(wrong, 1 - wrong, "--", color=GREY, label="the trainer")
        percent_axis(panel)
        share_axis(panel, "cards for which the trainer names the wrong letter")
        key(figure, panel)

    return plot("trainer", bands(machines), draw)
