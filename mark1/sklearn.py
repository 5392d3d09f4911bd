"""The machine as a scikit-learn classifier. Needs the `sklearn` extra."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mark1.array import Array
from mark1.cards import Deck
from mark1.config import Config, configure, shorthands
from mark1.errors import InputError
from mark1.runs.run import Run, mount, timeline
from mark1.runs.start import settle_rule
from mark1.training.own_rules import OwnRule

# The photocells refuse NaN and infinity as they read, which saves a pass over the data.
_NUMBERS = {"dtype": (np.float64, np.float32), "order": "C", "ensure_all_finite": False}


class Mark1Classifier(ClassifierMixin, BaseEstimator):
    """A perceptron made of photocells, motors and pots, with one photocell for each feature.

    Parameters
    ----------
    preset : the machine to start from. "ideal" is the textbook perceptron.
    rule, epochs, shuffle : as the settings `training.rule` and so on. None keeps the preset's,
        which for "default" are "classic", 30 and True. A `rule` may also be a function. If none
        is named, a `fit` that has not converged ends as "averaged" does.
    settings : any other settings, such as ``{"pots.levels": 15}``. In `set_params`, and so in a
        parameter grid, each also has a name of its own, such as ``pots__levels``.
    random_state : seeds the parts, their noise and the order of the cards.

    Attributes
    ----------
    coef_, intercept_ : the taps, in steps, with one row for each unit.
    n_iter_ : the epochs done.
    run_ : the trained `mark1.Run`.
    """

    def __init__(
        self,
        *,
        preset: str = "default",
        rule: str | OwnRule | None = None,
        epochs: int | None = None,
        shuffle: bool | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.preset = preset
        self.rule = rule
        self.epochs = epochs
        self.shuffle = shuffle
        self.settings = settings
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn, and `pots__levels=15` changes that one of the `settings`."""
        keys = {name: name.replace("__", ".") for name in params if "__" in name or "." in name}
        super().set_params(**{name: value for name, value in params.items() if name not in keys})
        if keys:
            self.settings = {**(self.settings or {}), **{keys[name]: params[name] for name in keys}}
        return self

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train a new machine. If that fails, the estimator is as it was before."""
        before = dict(vars(self))
        try:
            rows, labels = self._checked(X, y, reset=True)
            self.classes_, classes = np.unique(labels, return_inverse=True)
            deck = _deck(rows, self.classes_, classes)
            config = self._config() if self._own_rule else settle_rule(deck, self._config())
            self.run_ = run = self._start(deck, config)
            epochs = run.config.training.epochs
            timeline(run, mount(run, deck), epochs=epochs, rule=self._own_rule).run()
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Train for one epoch on these rows. The first call needs all the `classes`.

        Parameters that have been set since the last call act from now on, as in `Run.changed`.
        """
        first = not hasattr(self, "run_")
        rows, labels = self._checked(X, y, reset=first)
        if first and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        names = np.unique(classes) if classes is not None else self.classes_
        if not first and not np.array_equal(names, self.classes_):
            raise InputError(f"classes={classes!r} is not as on the first call: {self.classes_!r}.")
        unknown = np.setdiff1d(labels, names)
        if len(unknown):
            raise InputError(f"y holds {unknown!r}, which are not in classes {names!r}.")
        deck = _deck(rows, names, np.searchsorted(names, labels))
        run = self._start(deck, self._config()) if first else self._updated(self.run_)
        self.run_, self.classes_ = run.train_batch(deck, rule=self._own_rule), names
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The sums, in steps: one for two classes, and otherwise one for each class.

        With a binary code, a class's score is the sum of the R-units' sums, signed by its bits.
        """
        rows = self._rows(X)
        scores = self.run_.class_scores(rows)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        """The classes. A binary code that no class has gives the class of the best score."""
        rows = self._rows(X)
        return self.classes_[self.run_.predict(rows)]

    @property
    def coef_(self) -> Array:
        return self.run_.weights[:, :-1]

    @property
    def intercept_(self) -> Array:
        return self.run_.weights[:, -1]

    @property
    def n_iter_(self) -> int:
        return self.run_.state.epochs

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "run_")

    def _checked(self, X: ArrayLike, y: ArrayLike, *, reset: bool) -> tuple[Array, Array]:
        rows, labels = validate_data(self, X, y, reset=reset, **_NUMBERS)
        if labels.dtype.kind not in "biuU":  # these are always classes, and the check is slow
            check_classification_targets(labels)
        return rows, labels

    def _rows(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_NUMBERS)

    @property
    def _own_rule(self) -> OwnRule | None:
        return self.rule if callable(self.rule) else None

    def _config(self) -> Config:
        rule = None if self._own_rule else self.rule
        given = shorthands(rule=rule, epochs=self.epochs, shuffle=self.shuffle)
        return configure(self.preset, settings={**(self.settings or {}), **given})

    def _start(self, deck: Deck, config: Config) -> Run:
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        return Run.start(deck, config, int(seed))

    def _updated(self, run: Run) -> Run:
        config = self._config()
        if isinstance(self.random_state, Integral) and self.random_state != run.seed:
            raise InputError("random_state builds the machine, so a new one needs a new `fit`.")
        changes = {} if config == run.config else config.differences(run.config)
        if run.config.ends_averaged or (run.history.own_code.own_rule and not self._own_rule):
            changes["training.rule"] = config.training.rule
        return run.changed(changes) if changes else run


def _deck(rows: Array, names: Array, classes: Array) -> Deck:
    return Deck(tuple(map(str, names.tolist())), classes.astype(np.int64), rows)
