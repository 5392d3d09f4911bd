import io
import json
import pickle
import re
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mark1
from mark1.runs.run import mount, timeline
from mark1.training import events
from mark1.training.state import CURVE_POINTS
from mark1.training.trace import Trace
from tests.decks import configs, decks, noisy_deck

seeds = st.integers(0, 2**32)


def assert_same(one, other):
    np.testing.assert_equal(one.state.snapshot(), other.state.snapshot())
    assert one.figures() == other.figures()


def heard_in(deck, **options):
    heard = []
    return mark1.train(deck, listeners=[heard.append], **options), heard


@settings(max_examples=80)
@given(configs, decks, seeds)
def test_a_run_is_the_same_traced_or_not(config, deck, seed):
    fast = mark1.Run.start(deck, config, seed).train(deck, deck)
    traced = mark1.Run.start(deck, config, seed).train(deck, deck, listeners=[Trace(io.BytesIO())])
    assert_same(fast, traced)


@settings(max_examples=80)
@given(configs, decks, seeds, st.integers(0, 300))
def test_a_run_is_the_same_stopped_and_resumed_or_not(config, deck, seed, patience):
    stop, countdown = threading.Event(), iter(range(patience, 0, -1))
    broken = mark1.Run.start(deck, config, seed)
    broken.train(deck, deck, stop=stop, listeners=[lambda _: next(countdown, 0) or stop.set()])
    resumed = mark1.resume(pickle.loads(pickle.dumps(broken)))
    assert_same(resumed, mark1.Run.start(deck, config, seed).train(deck, deck))


@given(configs, decks, seeds)
def test_more_epochs_later_equal_more_epochs_at_once(config, deck, seed):
    later = mark1.resume(mark1.Run.start(deck, config, seed).train(deck), epochs=5)
    assert_same(later, mark1.Run.start(deck, config, seed).train(deck, epochs=5))


def test_another_seed_gives_another_result():
    assert not np.array_equal(*(mark1.train(noisy_deck(), seed=seed).weights for seed in (0, 1)))


def test_machine_time_is_the_sum_of_exposures_and_motor_runs():
    deck, times = noisy_deck(), {"retina.exposure_s": 0.5, "pots.speed": 4, "training.step": 2}
    run, heard = heard_in(deck, preset="ideal", epochs=3, settings=times)
    corrected = [
        heard[n - 3].card for n, e in enumerate(heard) if isinstance(e, events.MotorsStarted)
    ]
    motor_runs = 2 * deck.cards[corrected].max(axis=1).sum() / 4
    assert run.figures()["machine_seconds"] == 3 * len(deck) * 0.5 + motor_runs
    assert run.figures()["corrections"] == len(corrected) > 0


def test_events_come_in_order_and_drift_never_lands_inside_a_presentation():
    busy = {"drift.tick_s": 0.3, "pots.limit": 20, "pots.motor_life_h": 0.05}
    _, heard = heard_in(noisy_deck(), rule="classic", epochs=2, settings=busy)
    letters = {
        "Exposed": "e",
        "Summed": "s",
        "Decided": "d",
        "MotorsStarted": "(",
        "EndStopHit": "!",
    }
    letters |= {"MotorsStopped": ")", "Drifted": "~", "MotorJammed": "j", "EpochEnded": "|"}
    story = "".join(letters[type(event).__name__] for event in heard)
    assert set(story) == set(letters.values())
    assert re.fullmatch(r"(esd(\(!*\))?\|?[~j]*)+", story)
    assert [event.time_us for event in heard] == sorted(event.time_us for event in heard)


def test_the_trace_has_a_line_for_each_event():
    file, heard = io.BytesIO(), []
    mark1.train(noisy_deck(), rule="classic", epochs=1, listeners=[Trace(file), heard.append])
    lines = [json.loads(line) for line in file.getvalue().splitlines()]
    assert [line["time_us"] for line in lines] == [event.time_us for event in heard]
    assert lines[0] == {
        "time_us": 250_000,
        "event": "exposed",
        "card": heard[0].card,
        "label": heard[0].label,
    }
    assert lines[-1]["event"] == "epoch_ended"


def test_training_can_stop_at_the_first_clean_epoch():
    gate = mark1.Deck.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    run = mark1.train(gate, preset="ideal", settings={"training.stop_when_converged": True})
    assert run.figures()["converged"]
    assert [point.corrections > 0 for point in run.curve] == [True] * (len(run.curve) - 1) + [False]
    assert len(run.curve) < 30


def test_a_board_can_do_the_sum():
    deck = noisy_deck(classes=2)
    run = mark1.Run.start(deck, mark1.configure("ideal"))
    run.train(deck, epochs=1, add_up=lambda inputs: np.array([1.0]))
    assert np.array_equal(run.weights[0, :-1], -deck.cards[deck.classes == 0].sum(axis=0))


def test_a_listener_finds_the_machine_as_it_is_at_that_event():
    deck, story = noisy_deck(), []
    run = mark1.Run.start(deck, mark1.configure("ideal"))
    run.train(deck, epochs=2, listeners=[lambda e: story.append((e, run.weights, run.figures()))])
    expected = np.zeros(run.weights.shape)
    for event, weights, figures in story:
        match event:
            case events.Exposed():
                inputs = event.inputs
            case events.Summed():
                assert np.array_equal(event.sums, expected @ inputs)
            case events.MotorsStarted():
                correction = np.outer(event.drive, inputs)
            case events.MotorsStopped():
                expected += correction
        assert np.array_equal(weights, expected)
        assert figures["machine_seconds"] == pytest.approx(event.time_us / 1e6, abs=1e-3)
    assert expected.any()


def test_a_listener_that_sets_stop_hears_the_rest_of_that_card_and_no_other():
    deck, stop, heard = noisy_deck(), threading.Event(), []
    run = mark1.Run.start(deck, mark1.configure("ideal"))
    run.train(deck, stop=stop, listeners=[heard.append, lambda event: stop.set()])
    kinds = "Exposed Summed Decided MotorsStarted MotorsStopped"
    assert [type(event).__name__ for event in heard] == kinds.split()


def test_a_step_goes_no_further_than_one_phase_of_a_card():
    deck, heard = noisy_deck(), []
    run = mark1.Run.start(deck, mark1.configure())
    training = timeline(run, mount(run, deck), epochs=1, listeners=[heard.append])
    while training.step():
        kinds = {type(event) for event in heard}
        assert len(kinds) <= 1 or not kinds & {events.Exposed, events.Summed, events.Decided}
        heard.clear()
    assert np.array_equal(run.weights, mark1.train(deck, rule="classic", epochs=1).weights)


@pytest.mark.parametrize("listeners", [[], [lambda event: None]], ids=["unwatched", "watched"])
def test_no_checkpoint_falls_between_the_last_card_of_an_epoch_and_its_end(listeners):
    deck, places = noisy_deck(cards=10), set()
    run = mark1.Run.start(deck, mark1.configure())

    def note():
        places.add(int(run.state.tally["place"]))

    timeline(run, mount(run, deck), epochs=2, listeners=listeners, between_cards=note).run()
    assert places == (set(range(10)) if listeners else {0})


def test_a_listeners_error_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        mark1.train(noisy_deck(), listeners=[lambda event: 1 / 0])


def test_the_curve_of_a_long_run_is_thinned_so_that_memory_stays_flat():
    run = mark1.train(noisy_deck(cards=10), epochs=4 * CURVE_POINTS + 11)
    epochs = [point.epoch for point in run.curve]
    assert CURVE_POINTS / 2 < len(epochs) <= CURVE_POINTS + 1
    assert (epochs[0], epochs[-1]) == (1, 4 * CURVE_POINTS + 11)
    assert len(set(np.diff(epochs[:-1]))) == 1
