"""Training and predicting, beside scikit-learn or a NumPy loop on the same cards and epochs."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numba
import numpy as np
from sklearn.linear_model import Perceptron

import mark1
from benchmarks.decks import CARDS, CLASSES, arrays, mislabelled
from benchmarks.table import Job, Pair, Row
from mark1.sklearn import Mark1Classifier
from mark1.training.rules import RULES

EPOCHS = 30
_PRESETS = ("1960", "breadboard", "ideal", "panel", "sketchpad", "starter", "trio", "worn")


def fits() -> dict[str, tuple[tuple[int, str, bool], dict[str, Any]]]:
    """For each `fit` row, the arguments of `arrays` after the count, and those of the estimator."""
    rows: dict[str, Any] = {}
    classic = {"rule": "classic"}
    for classes in CLASSES:
        rows[f"fit, {classes} classes"] = (classes, "default", False), classic
        rows[f"fit, {classes} classes, a tenth mislabelled"] = (classes, "default", True), classic
    usual = 3, "default", False
    rows |= {f"fit, rule {rule}": (usual, {"rule": rule}) for rule in list(RULES)[1:]}
    rows["fit, noise and lag"] = (
        usual,
        classic | {"settings": {"retina.noise": 0.1, "retina.lag_s": 0.2}},
    )
    for preset in _PRESETS:
        config = mark1.configure(preset)
        classes, model = len(config.cards.classes), {"preset": preset, "rule": config.training.rule}
        rows[f"fit, preset {preset}"] = (classes, preset, False), model
    return rows


@lru_cache(maxsize=3)
def _peer(*deck: Any) -> Job:
    return partial(Perceptron(max_iter=EPOCHS, tol=None).fit, *arrays(*deck))


def _fit(deck: tuple[Any, ...], model: dict[str, Any], cards: int) -> Pair:
    ours = Mark1Classifier(epochs=EPOCHS, **model)
    return Pair(partial(ours.fit, *arrays(cards, *deck)), _peer(cards, *deck))


def _train(options: dict[str, Any], cards: int) -> Pair:
    deck = mark1.Deck.from_arrays(*arrays(cards, 3))
    return Pair(partial(mark1.train, deck, epochs=EPOCHS, **options), _peer(cards, 3))


def _predict(classes: int, cards: int) -> Pair:
    X, y = arrays(cards, classes)
    models = Mark1Classifier(epochs=2), Perceptron(max_iter=2, tol=None)
    return Pair(*(partial(model.fit(X[:600], y[:600]).predict, X) for model in models))


def _textbook(sums: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return (targets * sums <= 0) * targets


def _numpy_loop(X: np.ndarray, y: np.ndarray, epochs: int) -> np.ndarray:
    """What a student would write instead: the same rule and corrections, with no flaws."""
    inputs = np.c_[X, np.ones(len(X))]
    targets = 2 * np.eye(y.max() + 1)[y] - 1
    weights = np.zeros((targets.shape[1], inputs.shape[1]))
    chance = np.random.default_rng(0)
    for _ in range(epochs):
        for card in chance.permutation(len(inputs)):
            x = inputs[card]
            drive = _textbook(weights @ x, targets[card])
            if drive.any():
                weights += np.outer(drive, x)
    return weights


def _through_python(options: dict[str, Any], hard: bool, cards: int) -> Pair:
    X, y = arrays(cards, 3, "default", hard)
    ours = partial(mark1.train, mark1.Deck.from_arrays(X, y), epochs=EPOCHS, **options)
    return Pair(ours, partial(_numpy_loop, X, y, EPOCHS))


def _hear(event: object) -> None:
    """A listener in Python that does nothing, as the NumPy loop tells nobody anything."""


def _every_minute(env: Any, machine: Any) -> Iterator[Any]:
    while True:
        yield env.timeout(60_000_000)


def rows() -> Iterator[Row]:
    peer = "Perceptron.fit"
    for name, (deck, model) in fits().items():
        yield Row(
            name,
            peer,
            "cards",
            CARDS,
            partial(_fit, deck, model),
            usual=model == {"rule": "classic"},
        )
    for name, options in {
        "mark1.train": {"rule": "classic"},
        "mark1.train, a process each minute": {"rule": "classic", "processes": [_every_minute]},
        "mark1.train, own rule, compiled": {"rule": numba.njit(_textbook)},
    }.items():
        yield Row(name, peer, "cards", (*CARDS[:2], None), partial(_train, options))
    for name, options in {
        "mark1.train, own rule": {"rule": _textbook},
        "mark1.train, a listener": {"rule": "classic", "listeners": [_hear]},
    }.items():
        for ending, hard in ("", False), (", a tenth mislabelled", True):
            prepare = partial(_through_python, options, hard)
            yield Row(name + ending, "a NumPy loop", "cards", (*CARDS[:2], None), prepare)
    for classes in 2, 10:
        name = f"predict, {classes} classes"
        yield Row(name, "Perceptron.predict", "cards", CARDS, partial(_predict, classes))


def on_drawings(folder: str | None) -> Iterator[Row]:
    def fit(classes: int, _: int) -> Pair:
        deck = mark1.read_deck(folder)
        deck = deck[deck.classes < classes]
        X, y = deck.ink(mark1.configure().optics, (20, 20)), mislabelled(deck.classes, classes)
        models = (
            Mark1Classifier(rule="classic", epochs=EPOCHS),
            Perceptron(max_iter=EPOCHS, tol=None),
        )
        return Pair(*(partial(model.fit, X, y) for model in models))

    for classes in (2, 3) if folder else ():
        name = f"fit, {classes} classes of real drawings, a tenth mislabelled"
        yield Row(name, "Perceptron.fit", "", (None, 1, None), partial(fit, classes))
