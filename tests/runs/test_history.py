"""What follows from a run's past."""

import pickle

import numpy as np
import pytest

import mark1
from mark1.cards import CardSettings, render_deck
from mark1.runs.start import same_cards
from tests.decks import noisy_deck


def gentle(sums, targets):
    return targets / 2


def rest(env, machine):
    yield env.timeout(1)


@pytest.fixture(params=["as it is", "saved", "pickled"])
def again(request, tmp_path):
    """A run's past is the same in each of its forms."""
    return {
        "as it is": lambda run: run,
        "saved": lambda run: mark1.load(run.save(tmp_path / "run", report=False)),
        "pickled": lambda run: pickle.loads(pickle.dumps(run)),
    }[request.param]


def test_the_past_lists_what_was_done_in_its_order(again):
    deck = noisy_deck()
    run = mark1.train(deck, epochs=1).train(deck, epochs=2)
    assert run.history.repeatable
    run = run.changed({"retina.dead": 0.5}, after="1h").changed({}, after="1h")
    run.weights = run.weights
    history = again(run.train(deck, epochs=3)).history
    kinds = ["trained", "changed", "stood", "stood", "set by hand", "trained"]
    assert [entry.kind for entry in history.past] == kinds
    assert (history.repeatable, history.idle_us) == (False, 7200e6)


def test_a_change_to_a_copy_is_not_in_the_past_of_the_first():
    run = mark1.train(noisy_deck(), epochs=1)
    run.changed({"retina.dead": 0.5}, after="1h")
    assert run.history.repeatable


def test_a_change_ends_own_processes_and_only_a_new_rule_ends_an_own_rule(again):
    deck = noisy_deck()
    run = again(mark1.train(deck, epochs=1, rule=gentle, processes=[rest]))
    with pytest.raises(mark1.InputError, match="processes"):
        run.train(deck, epochs=2, rule=gentle)
    with pytest.raises(mark1.InputError, match=r"\(run, rule=gentle\)"):
        run.changed({"retina.dead": 0.1}).train(deck, epochs=2)
    assert run.changed({"training.rule": "classic"}).train(deck, epochs=2).state.epochs == 2


def test_test_cards_that_were_taught_in_a_batch_are_no_longer_called_unseen(again):
    deck, test = noisy_deck(), noisy_deck(seed=1)
    run = mark1.train(deck, test=test, epochs=1)
    assert run.history.tested_on == "unseen"
    run = again(run.train_batch(test))
    assert (run.history.tested_on, run.test_accuracy) == ("test", None)


def test_the_scaling_follows_the_first_batches_across_a_pause(again):
    deck = noisy_deck()
    first, second = deck[:10], deck[10:20]
    paused, unbroken = (mark1.Run.start(first, mark1.configure()).train_batch(first) for _ in "ab")
    scale = unbroken.input_spec.scale
    paused = again(paused).train_batch(second)
    assert paused.input_spec.scale == unbroken.train_batch(second).input_spec.scale != scale
    assert np.array_equal(paused.weights, unbroken.weights)


def test_a_run_knows_its_deck_from_any_other(again):
    decks = [render_deck(CardSettings(count=5), seed) for seed in (0, 0, 1)]
    run = again(mark1.train(decks[0], epochs=1))
    assert [same_cards(run, deck) for deck in decks] == [True, True, False]
