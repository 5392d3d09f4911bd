import numpy as np
import pytest
from sklearn.datasets import load_digits

import mark1
from mark1.training.events import Drifted
from tests.decks import ideal_but, noisy_deck

POTS = 20_000


def assert_ornstein_uhlenbeck(weights, start, hours, decay_h, walk):
    mean = start * np.exp(-hours / decay_h)
    variance = walk**2 * decay_h / 2 * (1 - np.exp(-2 * hours / decay_h))
    assert weights.mean() == pytest.approx(mean, abs=4 * np.sqrt(variance / POTS))
    assert weights.var() == pytest.approx(variance, rel=4 * np.sqrt(2 / POTS))


@pytest.mark.parametrize("tick_s", ["auto", 90, 600, 7200, 36_000])
def test_drift_in_training_has_the_same_mean_and_variance_at_any_tick(tick_s):
    # Ten hours of cards that are answered rightly, so that nothing but drift moves a pot.
    drift = {"drift.decay_h": 8, "drift.walk": 1.5, "drift.tick_s": tick_s, "retina.exposure_s": 90}
    run = ideal_but(drift, cells=POTS)
    run.weights = [[-500, *np.full(POTS - 1, 50), 100]]
    cards = np.zeros((2, POTS))
    cards[0, 0] = 1
    run.train(mark1.Deck.from_arrays(cards, [0, 1]), epochs=201)
    assert run.state.corrections == 0
    assert_ornstein_uhlenbeck(run.weights[0, 1:-1], 50, run.machine.drifted_us / 3600e6, 8, 1.5)
    assert run.machine.drifted_us >= 36_000e6


@pytest.mark.parametrize("hours", [0.01, 5, 1000])
def test_drift_while_it_stands_follows_the_closed_form(hours):
    run = ideal_but({"drift.decay_h": 8, "drift.walk": 1.5}, cells=POTS)
    run.weights = np.full((1, POTS + 1), 50)
    assert_ornstein_uhlenbeck(run.changed({}, after=hours * 3600).weights, 50, hours, 8, 1.5)
    assert (run.weights == 50).all()


def test_without_decay_drift_is_a_random_walk():
    weights = ideal_but({"drift.walk": 2}, cells=POTS).changed({}, after="9h").weights
    assert weights.std() == pytest.approx(6, rel=0.02)


POWER_LAW = {"drift.power": 0.1, "drift.onset_s": 20}


def set_to(weight, settings, cells=4):
    run = ideal_but(settings, cells=cells)
    run.weights = np.full((1, cells + 1), weight)
    return run


@pytest.mark.parametrize("seconds", [1, 3600, 3e7])
@pytest.mark.parametrize("toward", [0, -80])
def test_a_power_law_follows_the_closed_form(seconds, toward):
    aged = set_to(50, POWER_LAW | {"drift.toward": toward}).changed({}, after=seconds)
    assert aged.weights == pytest.approx(toward + (50 - toward) * (1 + seconds / 20) ** -0.1)


def test_many_short_waits_equal_one_long_one_even_in_single_precision():
    run = set_to(50, POWER_LAW | {"retina.signals": "scaled", "drift.decay_h": 1e4})
    run.machine.stand(1e6)
    at_once = run.changed({}, after=200).weights
    assert (at_once < run.weights).all()
    for _ in range(2000):
        run.machine.stand(0.1)
    assert run.weights == pytest.approx(at_once, rel=1e-7)


@pytest.mark.parametrize("waits", [1, 50])
def test_a_power_law_leaves_the_walk_its_variance_at_any_tick(waits):
    run = set_to(50, {"drift.power": 0.5, "drift.decay_h": 8, "drift.walk": 1.5}, POTS)
    for _ in range(waits):
        run.machine.stand(36_000 / waits)
    assert_ornstein_uhlenbeck(run.weights, 50 * 1801**-0.5, 10, 8, 1.5)


@pytest.mark.parametrize("tick_s", ["auto", 0.7, 30, 3600])
def test_a_pot_that_training_leaves_alone_ages_as_if_the_machine_stood(tick_s):
    run = set_to(50, POWER_LAW | {"drift.tick_s": tick_s}, cells=2)
    run.train(mark1.Deck.from_arrays([[-3, 0], [1, 0]], [0, 1]), epochs=200)
    assert run.state.corrections == 0
    assert run.class_scores(np.zeros((1, 2))).max() == pytest.approx(50 * 6**-0.1)
    assert run.changed({}, after=100).weights == pytest.approx(np.full((1, 3), 50 * 11**-0.1))


def test_a_pot_that_is_moved_is_young_again_and_its_neighbour_is_not():
    run = set_to(50, POWER_LAW, cells=1).changed({}, after=980)
    run.machine.turn([[10, 0]])
    run.machine.stand(20)
    assert run.weights[0] == pytest.approx([(50 * 50**-0.1 + 10) * 2**-0.1, 50 * 51**-0.1])


@pytest.mark.parametrize("trained_with", [POWER_LAW | {"drift.tick_s": 3600}, {}])
def test_a_pot_that_was_corrected_to_the_last_ages_from_the_end_of_training(trained_with):
    run = mark1.train(noisy_deck(), preset="ideal", settings=trained_with, epochs=2)
    aged = run.changed(POWER_LAW, after=60)
    assert aged.weights == pytest.approx(run.weights * 4**-0.1)


def test_each_pot_keeps_an_exponent_of_its_own():
    run = set_to(1, POWER_LAW | {"drift.power_spread": 0.2}, POTS)
    early, late = (-np.log(run.changed({}, after=t).weights) / np.log1p(t / 20) for t in (9, 9e5))
    assert (early.mean(), early.std()) == pytest.approx((0.1, 0.02), abs=0.001)
    assert np.allclose(early, late)


@pytest.mark.parametrize(
    "drift",
    [
        {"drift.power": 0.05, "drift.onset_s": 0.03, "drift.toward": -130},
        {"drift.power": 0.3, "drift.power_spread": 0.5},
        {"drift.decay_h": 0.02},
    ],
)
def test_fast_drift_gives_by_default_the_weights_of_a_tick_after_every_card(drift):
    deck, settings = noisy_deck(), drift | {"drift.walk": 0}
    default, ticked = (
        mark1.train(deck, rule="classic", epochs=3, settings=settings | tick)
        for tick in ({}, {"drift.tick_s": 0.001})
    )
    assert default.curve == ticked.curve
    assert np.array_equal(default.class_scores(deck.cards), ticked.class_scores(deck.cards))


def test_training_makes_up_for_a_fast_walk_by_default_as_it_does_with_a_short_tick():
    deck = mark1.Deck.from_arrays(*load_digits(return_X_y=True))

    def accuracy(tick_s):
        settings = {"drift.walk": 150, "drift.tick_s": tick_s, "training.rule": "classic"}
        runs = [mark1.train(deck, epochs=1, settings=settings, seed=seed) for seed in range(4)]
        return 1 - np.mean([run.curve[0].errors for run in runs]) / len(deck)

    assert accuracy("auto") == pytest.approx(accuracy(0.25), abs=0.02)
    assert accuracy(3600) > accuracy("auto") + 0.05


def test_a_long_walk_card_by_card_has_no_drift_of_its_own():
    run = ideal_but({"drift.walk": 60}, cells=4000)
    cards = np.zeros((1000, 4000))
    run.train(mark1.Deck.from_arrays(cards, [0, 1] * 500), epochs=20)
    hours = run.machine.clock_us / 3600e6
    assert run.weights[0, :-1].var() == pytest.approx(60**2 * hours, rel=4 * np.sqrt(2 / 4000))


def test_a_process_and_a_listener_see_fast_drift_up_to_the_moment():
    def power_cut(env, machine):
        machine.set_weights(np.full((1, 3), 50))
        yield machine.hold(180e6)
        seen.append(machine.weights)

    seen, heard = [], []
    run = ideal_but({"drift.decay_h": 0.05}, cells=2)
    deck = mark1.Deck.from_arrays([[-3, 0], [1, 0]], [0, 1])
    run.train(deck, epochs=1, processes=[power_cut], listeners=[heard.append])
    assert seen[0] == pytest.approx(np.full((1, 3), 50 / np.e))
    assert [e.seconds for e in heard if isinstance(e, Drifted)] == [180, 0.25, 0.25]


def test_a_long_wait_turns_back_at_the_end_stops_and_leaves_the_pots_evenly_spread():
    run = set_to(50, {"drift.walk": 100, "pots.limit": 100}, POTS)
    weights = run.changed({}, after="4h").weights
    assert np.mean(np.abs(weights) == 100) < 0.1
    assert abs(weights.mean()) < 2
    assert weights.std() == pytest.approx(100 / np.sqrt(3), rel=0.1)
