"""The workspace, without a page: nothing is lost, and everything can be undone."""

import base64
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from mark1.console import examples
from mark1.console.orders import obey, training
from mark1.console.store import DATABASE, free_store
from mark1.console.view import view
from mark1.errors import InputError
from tests.console.harness import SQUARE, TRIANGLE, Room, box, plan, png


def test_every_trained_machine_is_listed_and_found_as_it_was_left(room):
    left = {}
    for rule in ("margin", "classic", "pairs", "batch"):
        room.do("choose", dials={"training.rule": rule})
        for _ in range(4):
            room.do("step", by="card")
            left[room.session.notes.name] = room.weights
            room.do("reset")
    assert len(left) == 16
    for name, weights in left.items():
        room.do("choose_machine", name=name)
        assert room.weights == weights
    assert room.names() == sorted(left)


def test_another_rule_works_on_a_copy_which_is_kept_only_if_it_is_trained(room):
    room.do("run")
    weights = room.weights
    room.do("choose", dials={"training.rule": "pairs"})
    room.do("choose", dials={"training.rule": "hebb"})
    assert room.weights == weights
    room.do("step", by="epoch")
    room.do("choose", dials={"training.rule": "margin"})
    assert room.weights == weights
    assert room.names() == ["sketchpad, three shapes", "sketchpad, three shapes, hebb rule"]


def test_a_class_can_be_renamed_added_and_removed_with_no_training_lost(room):
    room.collect_two()
    room.do("run")
    name, weights, (first, _) = room.session.notes.name, room.weights, room.workspace.examples.ids
    room.do("choose", dials={"cards": "shapes"})
    room.do("rename_class", class_id=first, to=" zebra ")
    assert "says “zebra”" in room.show(TRIANGLE)
    assert name in room.do("add_class")
    room.collect(1, box(0.7, 0.4))
    room.do("remove_class", class_id=first)
    room.do("choose_machine", name=name)
    assert (room.weights, room.counts()) == (weights, [1, 2])


def test_examples_outlast_their_trained_machine_and_the_retina_of_by_hand(room):
    room.do("small_retina", side=3)
    room.collect_two()
    assert room.session.run.machine.shape == (20, 20)
    room.do("run")
    room.do("delete_machine")
    room.do("small_retina", side=3)
    assert room.counts() == [1, 1]


def test_what_was_undone_can_be_reached_even_after_a_new_change(room):
    room.do("run")
    weights = room.weights
    room.do("undo")
    room.collect(0, TRIANGLE)
    room.do("undo")
    room.do("undo")
    assert room.weights == weights


def test_the_undo_list_has_an_end_and_the_disk_keeps_nothing_beyond_it(room):
    room.history.most_steps = 3
    room.collect(0, TRIANGLE)
    room.do("start_afresh")
    assert png(TRIANGLE) in room.store.read().values()
    for _ in range(2):
        room.do("step", by="card")
    assert png(TRIANGLE) not in room.store.read().values()


def test_deleting_everything_leaves_no_picture_on_the_disk(room, open_room, runs):
    def on_disk():
        return b"".join(file.read_bytes() for file in runs.rglob("*") if file.is_file())

    room.collect_two()
    room.do("run")
    assert png(SQUARE)[60:120] in on_disk()
    room.do("delete_everything")
    assert png(SQUARE)[60:120] not in on_disk()
    assert view(open_room())["history"] == {"undo": None, "redo": None}


def test_the_same_command_goes_on_and_another_adds_its_machine(open_room):
    room = open_room(preset="default", chosen=True)
    room.collect_two()
    room.do("run")
    name, weights = room.session.notes.name, room.weights
    for options in ({"preset": "default", "chosen": True}, {}):
        room = open_room(**options)
        assert room.weights == weights
        assert "kept 1 machine and 2 examples" in room.playback.sentence()
    room = open_room(preset="worn", chosen=True)
    assert room.names() == [name, "worn, three shapes"]


def test_two_consoles_in_one_folder_keep_their_work_apart(room, runs):
    room.collect(0, TRIANGLE)
    with closing(free_store(runs)) as store:
        Room(plan(runs), store).collect(1, SQUARE)
    room.store.close()
    with closing(free_store(runs)) as first, closing(free_store(runs)) as second:
        assert [Room(plan(runs), store).counts() for store in (first, second)] == [[1, 0], [0, 1]]


def test_a_damaged_workspace_is_named_and_left_alone(runs, caplog):
    (runs / "console").mkdir(parents=True)
    (runs / "console" / DATABASE).write_bytes(b"not a database" * 100)
    with closing(free_store(runs)) as store:
        assert store.folder == runs / "console-2"
    assert "file is not a database" in caplog.text
    assert (runs / "console" / DATABASE).read_bytes() == b"not a database" * 100


def test_a_folder_that_cannot_be_written_is_named_and_all_is_written_once_it_can(
    room, open_room, runs
):
    room.collect(0, TRIANGLE)
    shutil.rmtree(runs)
    runs.write_text("in the way")
    room.collect(1, SQUARE)
    assert "Cannot write to" in view(room)["autosave"]["trouble"]
    runs.unlink()
    room.autosave(at_once=True)
    assert view(room)["autosave"]["trouble"] is None
    assert open_room().counts() == [1, 1]


def test_a_file_stays_in_its_first_class_and_a_card_moves_with_a_word(room):
    room.collect_two()
    with pytest.raises(InputError, match=r"a\.png stays in “A”"):
        room.collect(1, TRIANGLE)
    room.show(TRIANGLE)
    assert "moved from “A” to “B”" in room.do("collect", class_id=room.workspace.examples.ids[1])


@pytest.mark.parametrize(
    ("order", "arguments", "complaint"),
    [
        ("tell", {"label": "circle"}, "The card is blank"),
        ("collect", {"class_id": 0}, "Draw on the card first"),
        ("show", {"picture": "a", "name": "x.png"}, "x.png was damaged"),
        ("rename_class", {"class_id": 0, "to": "b"}, "has a class of that name"),
        ("rename_class", {"class_id": 0, "to": " "}, "1 to 24 printable characters"),
        ("remove_class", {"class_id": 0}, "needs two classes"),
        ("remove_class", {"class_id": "gone"}, "not here any more"),
        ("turn_knob", {"unit": 3, "pot": 0, "steps": 1}, "no such knob"),
        ("choose", {"dials": {"cards.count": 10**5}}, "no dial 'cards.count'"),
        ("choose", {"dials": {"retina": 128}}, "up to 20,000 pots"),
        ("choose_machine", {"name": "x"}, "no machine “x”"),
        ("damage", {"fault": "retina", "value": 3}, "no fault 'retina'"),
        ("follow_address", {"address": {"preset": "../x"}}, "no preset"),
        ("pace", {"pace": "7"}, "Cannot pace"),
        ("undo", {}, "nothing to undo"),
        ("open_run", {"name": ".."}, "There is no run"),
        ("refit", {"faults": {}}, "cannot 'refit'"),
    ],
)
def test_a_bad_order_is_refused_in_words_and_changes_nothing(room, order, arguments, complaint):
    before = view(room)
    if arguments.get("class_id") == 0:
        arguments = arguments | {"class_id": before["classes"][0]["id"]}
    with pytest.raises(InputError, match=complaint):
        obey(room, order, arguments)
    assert view(room) == before


def test_a_page_with_fewer_rights_can_give_only_its_groups_of_orders(room):
    obey(room, "step", {"by": "card"}, [training])
    with pytest.raises(InputError, match="cannot 'save_run'"):
        obey(room, "save_run", {}, [training])


def test_pictures_past_the_limits_are_refused(room, monkeypatch):
    with pytest.raises(InputError, match=r"big\.png is larger than the limit of 20 MB"):
        room.do("show", picture=base64.b64encode(bytes(20_000_001)).decode(), name="big.png")
    monkeypatch.setattr(examples, "MOST_EXAMPLES", 1)
    with pytest.raises(InputError, match="holds up to 1 examples"):
        room.collect_two()


def test_a_released_workspace_opens_whole_and_can_still_be_undone(open_room, runs):
    # The figures are those that the release gave. Its workspace is never written anew.
    shutil.copytree(Path(__file__).parent / "workspace-1", runs / "console")
    for _ in "as it was saved", "as it is saved again":
        room = open_room()
        assert room.names() == ["7A", "sketchpad, our own"]
        room.do("choose_machine", name="sketchpad, our own")
        assert (room.counts(), abs(room.session.run.weights).sum()) == ([1, 1], 2169)
        room.do("choose_machine", name="7A")
        assert (abs(room.session.run.weights).sum(), room.session.accuracy()) == (37807, 113 / 120)
        assert "Photocells pulled out: 100 of 400" in room.session.run.history.remarks[0]
    while room.history.to_undo:
        room.do("undo")
    assert room.session.knows_nothing
