"""Ways of learning that no bank of pots can follow. They are worked out beside the machine."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from mark1.array import Array
from mark1.studies.lessons.common.points import with_bias

Loss = Callable[[Array], Array]

LOSSES: dict[str, Loss] = {
    "perceptron": lambda lead: np.maximum(0, -lead),
    "hinge": lambda lead: np.maximum(0, 1 - lead),
    "logistic": lambda lead: np.logaddexp(0, -lead),
}
"""What a card costs, by its lead t·z."""

PENALTY = 0.001
"""On half the square of the weights, bias apart. Without it they could grow for ever."""
_HIDDEN = 4


class Voters(NamedTuple):
    """The voted perceptron: every setting of the weights that the classic rule passed through."""

    weights: Array
    votes: Array
    """How many cards each lasted."""

    def lean(self, cards: Array) -> Array:
        """The votes for +1, less those for -1."""
        return np.sign(with_bias(cards) @ self.weights.T) @ self.votes


def gather_voters(cards: Array, targets: Array, epochs: int) -> Voters:
    """The classic rule on the cards in their order, keeping all that it throws away."""
    weights, votes = [np.zeros(cards.shape[1] + 1)], [0]
    for _ in range(epochs):
        for signed in with_bias(cards) * targets[:, None]:
            if weights[-1] @ signed <= 0:
                weights.append(weights[-1] + signed)
                votes.append(0)
            votes[-1] += 1
    return Voters(np.array(weights), np.array(votes))


def fit(loss: Loss, cards: Array, targets: Array) -> Array:
    """The weights, bias last, with the least mean loss plus `PENALTY`. For a few inputs only."""
    signed = with_bias(cards) * targets[:, None]

    def cost(weights: Array) -> float:
        return loss(signed @ weights).mean() + PENALTY / 2 * weights[:-1] @ weights[:-1]

    weights = np.ones(signed.shape[1])
    # The simplex can stall at a kink of the hinge, and a fresh one moves on from there.
    for _ in range(6):
        weights = minimize(cost, weights, method="Nelder-Mead", tol=1e-8).x
    return weights


def sigmoid(z: Array) -> Array:
    return (1 + np.tanh(z / 2)) / 2


class Activation(NamedTuple):
    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]


ACTIVATIONS = {
    "step": Activation(lambda z: np.heaviside(z, 0), np.zeros_like),
    "sigmoid": Activation(sigmoid, lambda z: sigmoid(z) * sigmoid(-z)),
    "tanh": Activation(np.tanh, lambda z: 1 - np.tanh(z) ** 2),
    "ReLU": Activation(lambda z: np.maximum(z, 0), lambda z: np.heaviside(z, 0)),
}


class Networks:
    """2-4-1 networks with different random starts. Every array has one entry per network first.

    The output is a sigmoid, and the loss is half the squared error, summed over the cards.
    """

    def __init__(self, count: int, activation: Activation, chance: np.random.Generator) -> None:
        self.activation = activation
        self.hidden = chance.uniform(-1, 1, (count, 3, _HIDDEN))
        self.output = chance.uniform(-1, 1, (count, _HIDDEN + 1, 1))
        """In both layers the last row of weights is the bias."""

    def answers(self, cards: Array) -> Array:
        """Between 0 and 1, for each network and card."""
        _, _, answers = self._forward(with_bias(cards))
        return answers[..., 0]

    def learn(self, cards: Array, targets: Array, step: float) -> Array:
        """One step of backpropagation on all the cards. Returns each network's loss before it."""
        inputs = with_bias(cards)
        sums, signals, answers = self._forward(inputs)
        error = answers - targets[:, None]
        output_blame = error * answers * (1 - answers)
        hidden_blame = output_blame @ self.output[:, :-1].mT * self.activation.slope(sums)
        self.output -= step * signals.mT @ output_blame
        self.hidden -= step * inputs.T @ hidden_blame
        return np.square(error).sum(axis=(1, 2)) / 2

    def _forward(self, inputs: Array) -> tuple[Array, Array, Array]:
        sums = inputs @ self.hidden
        signals = np.concatenate([self.activation.value(sums), np.ones_like(sums[..., :1])], axis=2)
        return sums, signals, sigmoid(signals @ self.output)
