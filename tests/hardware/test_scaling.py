"""How a table's numbers reach the photocells."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mark1
from mark1.hardware.inference import cell_signals
from mark1.hardware.machine import Machine
from mark1.hardware.scaling import column_by_column, sample
from mark1.sklearn import Mark1Classifier

TABLES = ["iris", "wine", "breast_cancer", "digits"]


def shown(numbers, centred=True):
    """What a photocell without flaws gives, on a machine that is scaled for these numbers."""
    flawless = {"gain_spread": 0, "dark_level": 0, "saturation": 0}
    config = mark1.configure(settings={"retina": flawless})
    scaling = column_by_column(numbers, centred=centred)
    return cell_signals(Machine(config, (1, numbers.shape[1]), 2, 0, scaling), numbers)


def held_out_accuracy(model, table):
    X, y = getattr(datasets, f"load_{table}")(return_X_y=True)
    return cross_val_score(
        model, X, y, cv=StratifiedShuffleSplit(5, test_size=0.25, random_state=0)
    ).mean()


@pytest.mark.parametrize("table", TABLES)
def test_raw_tables_are_learned_as_well_as_by_a_perceptron_behind_a_scaler(table):
    peer = make_pipeline(StandardScaler(), Perceptron())
    assert held_out_accuracy(Mark1Classifier(), table) >= held_out_accuracy(peer, table) - 0.02


@pytest.mark.parametrize("table", TABLES)
def test_the_averaged_rule_comes_near_logistic_regression(table):
    peer, ours = (
        make_pipeline(StandardScaler(), LogisticRegression()),
        Mark1Classifier(rule="averaged"),
    )
    assert held_out_accuracy(ours, table) >= held_out_accuracy(peer, table) - 0.03


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_columns_unit_and_zero_do_not_matter(kind):
    column = np.random.default_rng(0).normal(size=(150, 1))
    seen = shown((column * [1, 1e-20, 1e20, 3, -1] + [0, 0, 0, 1000, 0]).astype(kind))
    np.testing.assert_allclose(seen, seen[:, :1] * [1, 1, 1, 1, -1], atol=1e-3)
    assert seen.mean() == pytest.approx(0, abs=0.01)
    assert seen[:, 0].std() == pytest.approx(0.6 / 5**0.25, rel=0.02)


@pytest.mark.parametrize("centred", [True, False])
@pytest.mark.parametrize(("rows", "wild"), [(12, 1), (150, 1), (150, 7), (5000, 50)])
def test_wild_numbers_do_not_decide_the_scale(rows, wild, centred):
    clean = np.random.default_rng(1).uniform(4, 8, (rows, 1))
    mistyped = np.r_[np.full((wild, 1), 9e9), clean[wild:]]
    assert np.ptp(shown(mistyped, centred)[wild:]) > 0.5 * np.ptp(shown(clean, centred))


def test_far_numbers_stay_apart_and_in_order():
    amounts = np.random.default_rng(2).normal(50, 10, (3000, 1))
    amounts[:150, 0] = np.tile([500, 5000, 50_000], 50)
    low, middle, high = shown(amounts)[:3, 0]
    assert middle - low > 0.5 and high - middle > 0.5


@pytest.mark.parametrize("centred", [True, False])
@pytest.mark.parametrize("size", [1e-6, 0.5, 1e6])
def test_a_column_that_differs_in_a_single_row_of_many_is_seen(centred, size):
    numbers = np.random.default_rng(3).normal(size=(25_000, 20)).astype(np.float32)
    numbers[:, 0] = 0
    numbers[24_998, 0] = size
    assert size not in sample(numbers, 4000)[:, 0]
    seen = shown(numbers, centred)[:, 0]
    assert seen[24_998] - seen[0] > 0.99


def test_one_mistyped_cell_does_not_spoil_iris():
    X, y = datasets.load_iris(return_X_y=True)
    X[3, 2] = 15_000
    assert Mark1Classifier(rule="averaged").fit(X, y).score(X, y) > 0.9


def test_a_switch_that_is_off_gives_no_signal():
    numbers = np.c_[[0, 1, 0, 1], [30.0, 10, 20, 40], [5] * 4]
    assert shown(numbers)[:, [0, 2]].tolist() == [[0, 0], [1, 0]] * 2
    assert np.array_equal(shown(numbers[:, :1]), numbers[:, :1])


@pytest.mark.parametrize("options", [{"preset": "ideal"}, {"settings": {"retina.threshold": 0.5}}])
def test_the_textbook_machine_and_on_off_cells_are_not_centred(options):
    run = mark1.train(mark1.Deck.from_arrays([[2, 90], [100, 10]], [0, 1]), **options)
    assert run.input_spec.centre == 0
    assert run.train_accuracy == 1


def test_the_scaling_is_that_of_the_training_rows_and_is_saved(tmp_path):
    X, y = datasets.load_wine(return_X_y=True)
    run = mark1.train(mark1.Deck.from_arrays(X, y))
    opened = mark1.load(run.save(tmp_path / "run", report=False))
    assert opened.classify(X[5])[0].sums == pytest.approx(run.classify(X)[5].sums, abs=1e-3)
