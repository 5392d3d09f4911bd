"""The trainer: how it is set up, and what it remembers from card to card."""

from typing import NamedTuple

import numpy as np

from mark1.array import Array
from mark1.compiled import stage
from mark1.hardware.chance import Noise, roll

TALLY = np.dtype(
    [
        ("cards", np.int64),  # since training began; the rest start again with each epoch
        ("place", np.int64),
        ("errors", np.int64),
        ("corrections", np.int64),
        ("criterion", np.float64),
    ]
)


class Trainer(NamedTuple):
    first_step: float
    final_step: float
    taper_cards: int
    margin: float
    wrong_labels: float
    label_dice: Array
    hand_error: float
    hand_us: int
    hand_noise: Noise
    drive: Array
    """What the rule asks of each unit's motors."""
    patterns: Array
    """A row for each unit, for a rule that turns the pots by something other than their inputs."""
    memory: Array
    """A number per pot, for the rule's own use."""
    since: Array
    """A number per unit, for the rule's own use."""
    tally: Array


@stage
def step_now(trainer: Trainer) -> float:
    """The learning rate, which falls in a straight line to the final step."""
    left = max(0, trainer.taper_cards - trainer.tally[0]["cards"]) * (1 / trainer.taper_cards)
    return trainer.final_step + (trainer.first_step - trainer.final_step) * left


@stage
def name_class(trainer: Trainer, label: int, classes: int) -> int:
    """The class that the trainer names for a card: its own or, by mistake, any other."""
    if trainer.wrong_labels and roll(trainer.label_dice, 2**30) < trainer.wrong_labels * 2**30:
        return (label + 1 + roll(trainer.label_dice, classes - 1)) % classes
    return label


@stage
def score(trainer: Trainer, right: bool, sums: Array, targets: Array) -> None:
    """Tally an answer, and the perceptron criterion Σ max(0, -t·z)."""
    criterion = 0.0
    for unit in range(len(sums)):
        criterion += max(0.0, -targets[unit] * sums[unit])
    trainer.tally[0]["criterion"] += criterion
    trainer.tally[0]["errors"] += 0 if right else 1


@stage
def take_step(trainer: Trainer) -> bool:
    """Turn the rule's drive into steps, and count the card. Says whether any motor is to run."""
    tally, drive = trainer.tally[0], trainer.drive
    correcting = False
    for unit in range(len(drive)):
        if drive[unit]:
            drive[unit] *= step_now(trainer)
            correcting = True
    tally["cards"] += 1
    tally["corrections"] += int(correcting)
    return correcting
