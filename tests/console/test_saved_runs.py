"""Runs that the console saves and opens, and what their reports say."""

import html
import re
import shlex
from pathlib import Path

import pytest

import mark1
from mark1.console.view import view
from mark1.errors import InputError
from tests.console.harness import FEW_CARDS, TRIANGLE, box

RELEASED = Path(__file__).parent / "release-0.1"
"""Saved by that release's console, less its report. It is never written anew."""


def report(folder):
    return html.unescape((folder / "report.html").read_text("utf-8"))


def test_what_the_first_release_saved_opens_whole(open_room):
    room = open_room(run=RELEASED)
    assert room.workspace.examples.labels == ("C++", "wide 🙂", "A")
    assert room.counts() == [2, 2, 1]
    assert (room.session.run.weights.sum(), room.session.run.state.epochs) == (9, 5)
    assert view(room)["status"]["accuracy"] == "100%"
    assert "says “C++”" in room.show(box(0.3, 0.7))

    room.collect(2, box(0.5, 0.5))
    assert open_room(run=RELEASED).counts() == [2, 2, 2]


def test_save_holds_the_trained_machine_and_each_class_under_its_name(room, runs):
    names = ("C++", "wide 🙂")
    room.collect_two()
    for class_id, name in zip(room.workspace.examples.ids, names, strict=True):
        room.do("rename_class", class_id=class_id, to=name)
    room.do("run")
    weights = room.weights
    room.do("choose", dials={"cards": "two"})
    assert "“sketchpad, our own” is saved, with 2 examples" in room.do("save_run", name="7b")
    assert mark1.load(runs / "7b").weights.tolist() == weights
    assert mark1.read_deck(runs / "7b" / "examples").labels == names
    assert "unseen cards" not in report(runs / "7b")


def test_the_command_in_a_report_trains_the_same_machine(room, runs, cli):
    room.do("run")
    room.do("save_run", name="plain")
    command = re.search(r"<pre>mark1 (.*)</pre>", report(runs / "plain"))[1]
    assert f"--epochs {room.session.run.state.epochs} " in command
    assert "not these weights" not in report(runs / "plain")
    assert cli(*shlex.split(command), "--out", "again").status == 0
    again = mark1.load("again")
    assert again.weights.tolist() == room.weights
    assert again.curve == mark1.load(runs / "plain").curve
    assert again.curve[-1].test_accuracy == room.session.accuracy()


def test_a_report_names_the_damage_and_the_hand(room, runs):
    room.do("step", by="epoch")
    room.do("turn_knob", unit=0, pot=0, steps=5)
    room.do("damage", fault="retina.dead", value=0.5)
    room.do("save_run", name="broken")
    for words in ("turned by hand", "Photocells pulled out: 200 of 400", "not these weights"):
        assert words in report(runs / "broken")


def test_the_test_cards_of_a_run_with_an_unknown_past_are_not_called_unseen(room, runs):
    run = mark1.train(settings=FEW_CARDS, epochs=1)
    run.train(mark1.render_deck(run.config.cards, 0, unseen=True), epochs=2)
    run.save(runs / "taught", report=False)
    assert "of test cards right" in room.do("open_run", name="taught")


def test_no_name_leads_out_of_the_folder_of_runs_and_no_run_is_replaced(room, runs):
    names = ("../../up", "C:\\CON $\\frac{$ 猫")
    room.collect_two()
    for class_id, name in zip(room.workspace.examples.ids, names, strict=True):
        room.do("rename_class", class_id=class_id, to=name)
    room.do("save_run", name="../out")
    room.do("save_run", name="../out")
    assert list(runs.parent.iterdir()) == [runs]
    assert sorted(room.saved_runs.names()) == ["__out", "__out-2"]
    room.do("open_run", name="__out")
    assert (room.workspace.examples.labels, room.counts()) == (names, [1, 1])

    (runs / "__out").rename(runs.parent / "elsewhere")
    (runs / "link").symlink_to(runs.parent / "elsewhere")
    with pytest.raises(InputError, match="There is no run"):
        room.do("open_run", name="link")


def test_a_run_from_the_command_line_opens_as_it_was_trained_and_replaces_nothing(room, runs):
    room.collect(0, TRIANGLE)
    run = mark1.train(preset="default", settings=FEW_CARDS | {"pots.levels": 15}, epochs=3)
    run.save(runs / "trained", report=False)
    room.do("open_run", name="trained")
    assert room.weights == run.weights.tolist()
    assert room.session.accuracy() == run.test_accuracy
    assert room.session.setup.address() == {"preset": "default", "pots.levels": "15"}
    assert room.counts() == [1, 0]

    mark1.train(mark1.Deck.from_arrays([[0], [1]], [0, 1])).save(runs / "table", report=False)
    with pytest.raises(InputError, match="pictures only"):
        room.do("open_run", name="table")
