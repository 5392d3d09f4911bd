"""Each speed trick, against its plain form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mark1
from mark1.compiled import compiled
from mark1.hardware import kernels
from mark1.hardware.curves import build_curves, follow
from mark1.hardware.units import weighted_sum


@pytest.mark.parametrize("shape", [(1,), (3, 17), (0, 5)])
@pytest.mark.parametrize("kind", [np.int16, np.float64])
def test_aligned_gives_zeros_that_start_on_a_cache_line(shape, kind):
    made = [kernels.aligned(shape, kind) for _ in range(8)]
    np.testing.assert_array_equal(made[0], np.zeros(shape, kind), strict=True)
    assert not any(array.ctypes.data % 64 for array in made if array.size)


@pytest.mark.parametrize("units", [1, 2, 3, 4, 8, 9])
def test_sums_in_threes_are_the_plain_sums(units):
    chance = np.random.default_rng(units)
    # Whole numbers add up to the same in any order.
    taps = chance.integers(-127, 128, (units, 401)).astype(np.float32)
    inputs = chance.integers(-9, 10, 401).astype(np.float32)
    sums = np.full(units, np.nan)
    summed = compiled(kernels.sum_in_threes)(taps, inputs, sums)
    assert summed == units // 3 * 3
    assert sums[:summed].tolist() == [weighted_sum(row, inputs) for row in taps[:summed]]


@given(arrays(np.float32, st.integers(1, 70), elements=st.floats(allow_nan=False, width=32)))
def test_the_largest_magnitude_by_bits_is_the_largest_magnitude(values):
    assert compiled(kernels.largest_magnitude)(values) == np.abs(values).max()


@pytest.mark.parametrize("room", [1, 4, 23, 30])
def test_a_dealt_card_is_the_next_of_the_order(room):
    chance = np.random.default_rng(0)
    rows, order = chance.random((23, 5)), chance.permutation(23)
    stack = np.empty((room, 5))
    for place, card in enumerate(order):
        assert np.array_equal(stack[compiled(kernels.deal)(rows, order, place, stack)], rows[card])


def test_a_deck_that_is_large_enough_to_be_dealt_trains_by_the_formula():
    chance = np.random.default_rng(0)
    X, y = chance.integers(0, 9, (8001, 400)).astype(float), chance.integers(0, 2, 8001)
    assert len(kernels.new_stack(X))
    run = mark1.train(mark1.Deck.from_arrays(X, y), preset="ideal", rule="hebb", epochs=1)
    assert np.array_equal(run.weights[0, :-1], (2 * y - 1) @ X)


@pytest.mark.parametrize(
    ("up", "down"), [([1], [0.5]), ([2, 0], [0, 2]), ([0.2, 3, 1], [1, 0, 2, 1])]
)
def test_a_short_move_ends_where_the_exact_solution_does(up, down):
    chance = np.random.default_rng(0)
    curves = build_curves(up, down, 50.0, 2000, np.float64)
    places, travels = chance.uniform(-50, 50, 2000), chance.normal(0, 4, 2000)
    goals = np.empty(2000)
    compiled(kernels.follow_short_moves)(curves.pieces, 50.0, places, travels, goals)
    short = ~np.isnan(goals)
    exact = [follow(curves.up, curves.down, 50.0, *move) for move in np.c_[places, travels][short]]
    assert short.mean() > 0.7
    assert np.clip(goals[short], -50, 50) == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize(("most", "power"), [(1.069, 1), (1.006, 10), (1.069, 0), (1.2, 0.1)])
def test_the_series_near_one_gives_the_power_or_leaves_the_work_undone(most, power):
    ratios, powers = np.linspace(1, most, 50), np.linspace(0, power, 50)
    lowered = ratios.copy()
    done = compiled(kernels.lower_near_one)(lowered, powers)
    assert done == (most < 1.07)
    assert lowered == pytest.approx(ratios**-powers if done else ratios, rel=2e-15, abs=0)


def test_the_quick_logarithm_is_near_the_true_one_and_never_falls():
    values = np.geomspace(1e-3, 1e30, 3000)
    quick = np.array([kernels.quick_log2(value) for value in values])
    np.testing.assert_allclose(quick, np.log2(values), atol=0.01)
    assert (np.diff(quick) > 0).all()
