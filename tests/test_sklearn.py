import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.linear_model import Perceptron
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mark1
from mark1.sklearn import Mark1Classifier

X, y = load_digits(return_X_y=True)


# scikit-learn skips its array API check unless SciPy was started in a special mode.
@pytest.mark.filterwarnings("ignore:Skipping check check_array_api_input")
@pytest.mark.parametrize("preset", ["default", "ideal"])
def test_it_passes_scikit_learns_checks(preset):
    results = check_estimator(Mark1Classifier(preset=preset))
    assert sum(result["status"] == "passed" for result in results) > 40


def test_ideal_equals_the_perceptron_on_ten_classes():
    ours = Mark1Classifier(preset="ideal", shuffle=False, epochs=4).fit(X, y)
    peer = Perceptron(shuffle=False, tol=None, max_iter=4).fit(X, y)
    assert np.array_equal(ours.coef_, peer.coef_)
    assert np.array_equal(ours.intercept_, peer.intercept_)
    assert np.array_equal(ours.decision_function(X), peer.decision_function(X))
    assert np.array_equal(ours.predict(X), peer.predict(X))
    assert ours.n_iter_ == peer.n_iter_


def test_it_is_the_same_engine_as_train():
    run = mark1.train(mark1.Deck.from_arrays(X, y), epochs=3, seed=4)
    assert np.array_equal(
        Mark1Classifier(epochs=3, random_state=4).fit(X, y).coef_, run.weights[:, :-1]
    )


@pytest.mark.parametrize("rule", ["classic", "averaged"])
def test_partial_fits_add_up_to_a_fit(rule):
    whole = Mark1Classifier(preset="ideal", rule=rule, shuffle=False, epochs=1).fit(X, y)
    pieces = Mark1Classifier(preset="ideal", rule=rule, shuffle=False)
    for rows in np.array_split(np.arange(len(y)), 300):
        pieces.partial_fit(X[rows], y[rows], classes=range(10))
    assert np.array_equal(pieces.coef_, whole.coef_)


def test_partial_fit_refuses_a_class_that_was_not_announced():
    with pytest.raises(ValueError, match="not in classes"):
        Mark1Classifier().partial_fit(X[:3], y[:3], classes=[0, 1])


def test_a_grid_search_varies_the_hardware():
    grid = {"mark1classifier__pots__limit": [0.01, 127], "mark1classifier__rule": ["averaged"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), Mark1Classifier()), grid, cv=3)
    search.fit(*load_iris(return_X_y=True))
    assert search.best_estimator_[-1].settings == {"pots.limit": 127}
    assert search.cv_results_["mean_test_score"][0] < 0.6 < 0.85 < search.best_score_


def test_a_binary_code_always_gives_the_class_of_the_best_score():
    model = Mark1Classifier(preset="1960", epochs=2).fit(X, y)
    assert model.coef_.shape == (4, 512)
    assert np.array_equal(model.predict(X), model.decision_function(X).argmax(axis=1))


def test_a_refit_that_fails_leaves_the_estimator_as_it_was():
    model = Mark1Classifier(epochs=2).fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(np.full((4, 3), np.nan), list("abab"))
    assert np.array_equal(model.predict(X), before)


def test_parameters_set_between_partial_fits_act():
    model = Mark1Classifier().partial_fit(X, y, classes=range(10))
    assert len(np.unique(model.set_params(pots__levels=3).partial_fit(X, y).coef_)) <= 3
    before = model.run_.state.corrections
    model.set_params(rule="hebb").partial_fit(X, y)
    assert model.run_.state.corrections == before + len(X)


@pytest.mark.parametrize(
    "params", [{"random_state": 1}, {"plugboard__a_units": 9}, {"preset": "ideal"}]
)
def test_parameters_that_need_another_machine_are_refused_between_partial_fits(params):
    model = Mark1Classifier().partial_fit(X, y, classes=range(10))
    with pytest.raises(ValueError, match="new"):
        model.set_params(**params).partial_fit(X, y)


@pytest.mark.parametrize("first", [0, 1e6])
@pytest.mark.parametrize("batches", [1, 600])
def test_an_odd_first_row_does_not_fix_the_scale(first, batches):
    model = Mark1Classifier().partial_fit(X[:1] * first, y[:1], classes=range(10))
    for rows in np.array_split(np.arange(1200), batches) * 2:
        model.partial_fit(X[rows], y[rows])
    whole = Mark1Classifier(rule="classic", epochs=2).fit(X[:1200], y[:1200])
    assert model.score(X[1200:], y[1200:]) > whole.score(X[1200:], y[1200:]) - 0.05


def test_partial_fit_keeps_the_scale_that_a_fit_found():
    model = Mark1Classifier(epochs=1).fit(X, y)
    scaling = model.run_.input_spec.scaling
    model.partial_fit(X[:1], y[:1]).partial_fit(X[1:3], y[1:3])
    assert model.run_.input_spec.scaling == scaling


def test_drift_shows_in_a_fit_that_is_shorter_than_a_tick():
    scores = [
        Mark1Classifier(epochs=2, settings={"drift.walk": walk}).fit(X, y).score(X, y)
        for walk in (0, 1e6)
    ]
    assert scores[1] < 0.3 < 0.9 < scores[0]
