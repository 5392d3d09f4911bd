"""A figure that can be believed: no lottery of the last epoch, and a guess to compare with."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import mark1
from mark1.sklearn import Mark1Classifier
from tests.decks import noisy_deck

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def weights(deck, **options):
    return mark1.train(deck, epochs=3, **options).weights.tolist()


def save_table(name, deck):
    np.savez(name, X=deck.cards, y=deck.classes)
    return name


def test_a_machine_that_has_not_converged_ends_as_averaged_would():
    deck = noisy_deck()
    assert weights(deck) == weights(deck, rule="averaged") != weights(deck, rule="classic")
    fitted = Mark1Classifier(epochs=3).fit(deck.cards, deck.classes)
    assert fitted.run_.weights.tolist() == weights(deck)


def test_a_machine_that_has_converged_keeps_its_last_weights():
    deck = noisy_deck(cards=12)  # so few can be parted
    rules = None, "classic", "averaged"
    default, classic, averaged = (mark1.train(deck, rule=rule) for rule in rules)
    assert default.figures()["converged"]
    assert default.weights.tolist() == classic.weights.tolist() != averaged.weights.tolist()


@pytest.mark.parametrize(
    ("deck", "options"),
    [
        (noisy_deck(), {"preset": "ideal"}),
        (noisy_deck(), {"settings": {"training": {"rule": "classic"}}}),
        (mark1.Deck.from_arrays(*XOR), {}),
        (mark1.render_deck(mark1.configure(settings={"cards.count": 20}).cards, 0), {}),
    ],
)
def test_a_named_rule_a_truth_table_and_rendered_cards_stay_classic(deck, options):
    classic, averaged = (weights(deck, rule=rule, **options) for rule in ("classic", "averaged"))
    assert weights(deck, **options) == classic != averaged


def test_switches_with_a_row_twice_are_no_truth_table():
    deck = mark1.Deck.from_arrays(XOR[0] * 2, XOR[1] * 2)
    assert weights(deck) == weights(deck, rule="averaged") != weights(deck, rule="classic")


def test_partial_fit_stays_classic_even_after_fit():
    deck = noisy_deck()
    default, classic = (
        Mark1Classifier(rule=rule, epochs=2)
        .fit(deck.cards, deck.classes)
        .partial_fit(deck.cards, deck.classes)
        for rule in (None, "classic")
    )
    assert np.array_equal(default.coef_, classic.coef_)


@pytest.mark.parametrize("rule", [[], ["--rule=classic"]])
def test_the_ending_is_said_resumed_and_repeated(cli, rule):
    table = save_table("cards.npz", noisy_deck())
    said = cli("train", table, *rule, "--epochs=2", "--out=short").out
    assert ("ended as the averaged rule does" in said) == (not rule)
    cli("train", "--resume=short", "--epochs=4", "--out=long")
    command = re.search("<pre>mark1 (.*)</pre>", Path("long/report.html").read_text("utf-8"))[1]
    cli(*shlex.split(command), "--out=again")
    np.testing.assert_equal(*(mark1.load(name).state.snapshot() for name in ("long", "again")))


def test_a_score_stands_beside_a_guess_and_a_class_that_is_never_found_is_named(cli):
    labels = np.array(["ok"] * 90 + ["bad"] * 10)
    np.savez("same.npz", X=np.full((100, 2), 5.0), y=labels)
    trained = cli("train", "same.npz", "--test=0.2", "--out=run").out
    for said in trained, cli("test", "run").out, Path("run/report.html").read_text("utf-8"):
        assert "always guessing" in said
        assert re.search("never finds the class (&#39;|')bad", said)
    assert mark1.load("run").figures()["guess_accuracy"] == 0.9
    np.savez("other.npz", X=np.full((4, 2), 5.0), y=["ok", "bad", "bad", "bad"])
    assert cli("test", "run", "other.npz", "--json").json["guess_accuracy"] == 0.75


def test_a_card_between_the_classes_is_a_close_call(cli):
    rows = np.repeat([[-9.0], [-10], [-11], [9], [10], [11]], 2, axis=1)
    mark1.train(mark1.Deck.from_arrays(rows, [0, 0, 0, 1, 1, 1]), preset="ideal").save("run")
    np.savez("new.npz", X=[[-10, -10], [-1, -1], [4, 4], [6, 6]])
    answers = cli("classify", "run", "new.npz", "--json").json
    assert [answer["close_call"] for answer in answers] == [False, True, True, False]


def test_a_sweep_and_a_tolerance_study_say_what_a_guess_would_get(cli):
    np.savez("cards.npz", X=noisy_deck(cards=100).cards, y=[0] * 75 + [1] * 25)
    common = "cards.npz", "--seeds=2", "--jobs=1", "--epochs=1"
    assert "would get 75.0%" in cli("sweep", *common).out
    assert cli("sweep", *common, "--json").json["rows"][0]["guess_accuracy"] == 0.75
    said = cli("tolerance", *common, "--only=units.noise").out
    assert "would get 75.0%" in " ".join(said.split())
