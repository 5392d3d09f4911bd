"""A run of each released format, with what it gave when it was saved. Never write them anew."""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

import mark1
from mark1.cards import Deck, render_deck
from mark1.report.wording import caveat, summary
from mark1.rig.memory import Kept
from mark1.runs.boards import _note, kept_run
from mark1.runs.start import same_cards
from tests.decks import SHAPES

FORMAT_1, FORMAT_2 = (Path(__file__).parent / f"format-{number}" for number in (1, 2))


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
def test_a_released_run_opens_whole_and_classifies_as_before(folder):
    saved, expected = (json.loads((folder / f"{n}.json").read_bytes()) for n in ("run", "expected"))
    run, deck = mark1.load(folder), mark1.read_deck(SHAPES)
    uncounted = {"pulses": None, "travel": None, "motor_seconds": None}
    assert run.figures() == saved["figures"] | uncounted | {"guess_accuracy": 1 / 3}
    assert run.state.last_corrected == (5, run.curve[-1].time_us)
    assert run.weights.tolist() == expected["weights"]
    for file, (label, sums) in expected["answers"].items():
        (answer,) = run.classify(SHAPES / file)
        assert (answer.label, answer.sums) == (label, pytest.approx(sums, abs=0.01))
        assert answer.close_call is None
    # The photocells, their noise and the motors are drawn again from the seed.
    again = mark1.resume(run, deck).breakdown
    assert again.confusion == saved["review"]["confusion"]
    assert np.allclose(again.misses[0].cells, saved["review"]["misses"][0]["cells"], atol=0.011)
    assert np.allclose(run.train(deck, epochs=7).weights, expected["resumed_to_7"], atol=0.5)
    assert (run.wear, run.figures()["pulses"]) == (None, None)


def test_a_released_run_keeps_its_hourly_tick_until_its_drift_is_changed():
    run = mark1.load(FORMAT_2)
    assert mark1.resume(run, SHAPES, epochs=6).config.drift.tick_s == 3600
    assert run.changed({"retina.dead": 0.5}, after="1d").config.drift.tick_s == 3600
    assert run.changed({"drift.walk": 150}).config.drift.tick_s == "auto"
    assert run.changed({"drift.walk": 150, "drift.tick_s": 3600}).config.drift.tick_s == 3600
    drifted = run.changed({"drift.walk": 50}, after="1d").test(SHAPES)
    assert run.test(SHAPES, settings={"drift.walk": 50}, after="1d").figures() == drifted.figures()


def test_a_released_run_knows_its_pictures_wherever_they_lie_and_no_others():
    run, deck = mark1.load(FORMAT_1), mark1.read_deck(SHAPES)
    assert same_cards(run, deck)
    assert not same_cards(run, deck[1:])
    names = np.array(deck.labels)[deck.classes]
    assert not same_cards(run, Deck.from_inks(deck.cards, np.roll(names, 30)))
    assert not same_cards(run, Deck.from_inks(deck.cards, np.char.upper(names)))
    assert not same_cards(run, Deck.from_arrays(np.eye(90), names))


def test_a_released_runs_settings_render_the_figures_that_it_saw():
    # The folder holds this run's cards as they were first rendered, and lit.
    run, written = mark1.load(FORMAT_1), mark1.read_deck(SHAPES)
    assert "thick" not in json.loads((FORMAT_1 / "run.json").read_bytes())["settings"]["cards"]
    deck = render_deck(run.config.cards.model_copy(update={"count": 30}), 0)
    seen = [d.ink(run.config.optics, (20, 20)) for d in (deck, written)]
    by_class = np.argsort(deck.classes, kind="stable")
    assert np.abs(seen[0][by_class] - seen[1]).mean(axis=1).max() == pytest.approx(0, abs=0.01)


def with_origin(folder, place, **origin):
    """A released run, as it would have been saved after another past."""
    file = shutil.copytree(folder, place) / "run.json"
    saved = json.loads(file.read_bytes())
    saved["origin"] |= origin
    file.write_text(json.dumps(saved))
    return mark1.load(place)


def test_a_released_run_keeps_its_past_when_it_is_saved_again(tmp_path):
    past = {
        "repeatable": False,
        "measured": True,
        "interventions": ["A knob was turned."],
        "idle_us": 5,
        "imported": "LinearSVC",
        "own_code": ["gentle", ["power_cut"]],
    }
    run = mark1.load(with_origin(FORMAT_2, tmp_path / "old", **past).save(tmp_path / "new"))
    history = run.history
    assert (history.repeatable, history.measured, history.idle_us) == (False, True, 5)
    assert history.remarks == ["A knob was turned."]
    assert "LinearSVC" in caveat(run) and "it got 94% right" in summary(run)
    with pytest.raises(mark1.InputError, match=r"rule=gentle, processes=\[power_cut\]"):
        mark1.resume(run, SHAPES, epochs=6)


def test_a_run_of_format_1_that_was_saved_in_format_2_still_knows_its_pictures(tmp_path):
    run = with_origin(FORMAT_2, tmp_path / "old", fingerprint="counted:90")
    deck = mark1.read_deck(SHAPES)
    assert (same_cards(run, deck), same_cards(run, deck[1:])) == (True, False)


@pytest.mark.parametrize(("repeatable", "cards"), [(True, "unseen"), (False, "test")])
def test_the_first_console_may_have_taught_a_run_its_test_cards(tmp_path, repeatable, cards):
    run = with_origin(FORMAT_1, tmp_path / "old", rendered=True, repeatable=repeatable)
    assert run.history.new_cards == cards


def test_a_released_run_reads_its_table_as_it_did_and_resumes_to_the_same_weights(tmp_path):
    # The table has gaps, words, IDs, dates, headings such as `t = 0`, and a label NA.
    folder = FORMAT_2.with_name("format-2-table")
    table, expected = folder / "plots.csv", json.loads((folder / "expected.json").read_bytes())
    run = mark1.load(mark1.load(folder).save(tmp_path / "again", report=False))
    assert run.input_spec.table.columns[3].words == ("clay", "sand", "?")
    for answer, (label, sums) in zip(run.classify(table), expected["answers"], strict=True):
        assert (answer.label, answer.sums) == (label, sums and pytest.approx(sums, abs=0.001))
    resumed = mark1.resume(run, table, epochs=6)
    assert resumed.weights.tolist() == expected["resumed_to_6"]
    afresh = mark1.Run.start(resumed.history.deck, run.config).input_spec
    assert afresh.scale == pytest.approx(run.input_spec.scale)
    assert mark1.read_deck(table, "region").labels == (*run.labels, "NA")


def test_a_machine_that_the_release_stored_on_a_board_keeps_its_columns():
    spec = {"labels": ["no", "yes"], "pictures": False, "features": 2}
    note = ["gates", {}, spec | {"columns": ["hat = blue", "hat = red"]}, False]
    stored = zlib.compress(json.dumps(note, separators=(",", ":")).encode(), 9, wbits=-15)
    run = kept_run(Kept(b"", np.zeros(17), 0, stored))
    (column,) = run.input_spec.table.columns
    assert (column.heading, column.words) == ("hat", ("blue", "red"))
    assert kept_run(Kept(b"", np.zeros(17), 0, _note(run))).input_spec == run.input_spec
