"""What the motors did."""

import json

import numpy as np
import pytest

import mark1
from tests.decks import ideal_but, noisy_deck


def test_pulses_travel_and_motor_time_are_those_of_the_trace(cli):
    deck = noisy_deck(cells=5)
    np.savez("cards.npz", X=deck.cards, y=deck.classes)
    said = cli("train", "cards.npz", "--preset=ideal", "--epochs=3", "--trace=trace", "--json").json
    asked, motor_us = [], 0
    with open("trace") as lines:  # noqa: PTH123
        for event in map(json.loads, lines):
            if event["event"] == "exposed":
                inputs = [*deck.cards[event["card"]], 1]
            elif event["event"] == "motors_started":
                asked.append(np.abs(np.outer(event["drive"], inputs)))
                motor_us -= event["time_us"]
            elif event["event"] == "motors_stopped":
                motor_us += event["time_us"]
    assert said["pulses"] == np.count_nonzero(asked) > 0
    assert said["travel"] == np.sum(asked)
    assert said["motor_seconds"] == motor_us / 1e6 == said["machine_seconds"] - 3 * 60 * 0.25
    assert np.array_equal(mark1.load(said["run"]).wear, np.sum(asked, axis=0))


def test_backlash_and_end_stops_take_pulses_and_time_but_move_no_shaft():
    run = ideal_but({"pots.limit": 10, "pots.backlash": 2, "pots.speed": 1}, cells=1)
    for travel in 5, -1, 100:
        run.machine.turn([[travel, 0]])
    assert run.wear.tolist() == [[10, 0]]
    assert (run.figures()["pulses"], run.figures()["motor_seconds"]) == (3, 106)


def test_a_stuck_motor_a_hand_and_drift_wear_nothing():
    run = ideal_but({"pots.stuck": 1, "drift.walk": 5})
    run.machine.turn(np.ones((1, 5)))
    run.weights = np.full((1, 5), 7)
    figures = run.changed({}, after="1d").figures()
    assert (figures["pulses"], figures["travel"]) == (0, 0)


def test_the_report_maps_the_wear_and_says_when_the_last_correction_came(tmp_path):
    run = mark1.train(mark1.Deck.from_arrays([[1.0], [-1.0]], [1, 0]), preset="ideal", epochs=9)
    saved = run.save(tmp_path / "run")
    assert "The last correction came in epoch 1 of 9" in (saved / "report.html").read_text("utf-8")
    assert (saved / "wear.csv").read_text().split()[-2:] == ["x1,2.0", "bias,2.0"]
    assert (saved / "wear.png").exists()
    with pytest.raises(ValueError, match="read-only"):
        run.wear[0, 0] = 0


def test_wear_stays_true_over_more_corrections_than_single_precision_can_count():
    deck = mark1.Deck.from_arrays(np.zeros((10_000, 1)), [0, 1] * 5000)
    settings = {"retina.signals": "scaled", "training.step": 0.1, "training.shuffle": False}
    run = mark1.train(deck, preset="ideal", rule="hebb", settings=settings, epochs=500)
    assert run.wear[0, -1] == pytest.approx(500 * 10_000 * 0.1, rel=1e-3)
