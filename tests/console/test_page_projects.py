"""The page in Chromium: what outlasts a reload, a lost connection, a lost rig and the lesson."""

import logging
import threading

import numpy as np
from playwright.sync_api import expect

from mark1.console import serving
from tests.console.harness import FEW_CARDS, SQUARE, TRIANGLE, box, png
from tests.rig.virtual import virtual_rig

KEEP_SOCKETS = """
    window.sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(address) { super(address); sockets.push(this); }
    };
"""


def shared(view):
    return {part: value for part, value in view.items() if part != "alone"}


def collect_and_train(teacher):
    teacher.open_tab("Our classes")
    for path, name in ((TRIANGLE, "A"), (SQUARE, "B")):
        teacher.draw(path)
        teacher.press(f"Add the card to {name}")
    teacher.train()


def test_a_reload_a_second_tab_and_a_dropped_connection_lose_nothing(start, new_tab):
    address, teacher = start(), new_tab()
    teacher.page.add_init_script(KEEP_SOCKETS)
    collect_and_train(teacher.visit(address))
    teacher.draw(SQUARE)
    before = shared(teacher.view())

    assert shared(teacher.visit(teacher.page.url).view()) == before
    expect(teacher[".cards img"].first).to_be_visible()
    other = new_tab().visit(address + "?preset=worn")
    expect(other["#notice"]).to_contain_text("other settings")
    other.press("No")
    assert shared(other.view()) == before

    teacher.page.evaluate("sockets[0].close()")
    other.press("Clear")
    teacher.hears("Draw on the card")
    assert teacher.page.evaluate("sockets.length") == 2
    teacher.draw(TRIANGLE)
    other.is_answered("A")
    assert teacher.view()["pots"] == before["pots"]


def test_the_page_says_what_it_is_waiting_for(start, new_tab, monkeypatch, stack):
    compiled, build = threading.Event(), serving.Classroom

    def slow_to_build(*arguments):
        logging.getLogger("mark1").info("Compiling the machine")
        compiled.wait()
        return build(*arguments)

    monkeypatch.setattr(serving, "Classroom", slow_to_build)
    monkeypatch.setattr(logging.getLogger("mark1"), "isEnabledFor", lambda level: True)
    address, teacher = start(), new_tab()
    stack.callback(compiled.set)
    teacher.page.goto(address)
    expect(teacher["#busy"]).to_have_text("Compiling the machine")
    compiled.set()
    teacher.hears("knows nothing")
    expect(teacher["#busy"]).to_be_hidden()


def test_the_address_brings_the_settings_back_in_another_console(teacher, start, new_tab):
    teacher.choose("preset", "default")
    teacher.choose("training.rule", "pairs")
    teacher.choose("cards", "two")
    teacher.pace("×10")
    teacher.open_tab("Break it")
    teacher['[data-fault="pots.levels"]'].fill("4")
    dials = teacher.view()["machine"]["dials"]

    later = new_tab().visit(start() + "?" + teacher.page.url.partition("?")[2])
    expect(later['#pace [value="10"]']).to_be_checked()
    expect(later["#faults b"].first).to_have_text("7")
    expect(later["#break"]).to_be_visible()
    assert later.view()["machine"]["dials"] == dials


def test_a_saved_run_opens_with_its_examples(teacher, start, new_tab):
    collect_and_train(teacher)
    teacher.open_tab("Save")
    teacher["#run-name"].fill("Class 7b")
    teacher.press("Save a copy")
    saved = teacher.view()

    later = new_tab().visit(start())
    later.open_tab("Save")
    expect(later["#runs option"]).to_have_text(["Class 7b"])
    later.press("Open this run")
    opened = later.view()
    assert opened["pots"] == saved["pots"]
    assert [c["examples"] for c in opened["classes"]] == [c["examples"] for c in saved["classes"]]


def test_a_bookmark_in_a_second_tab_asks_before_it_changes_the_first(teacher, new_tab):
    address, before = teacher.page.url.partition("?")[0], teacher.view()
    other = new_tab().visit(address + "?preset=worn&pace=slow")
    expect(other["#notice"]).to_contain_text("other settings")
    assert teacher.view() == before
    other.press("Use them")
    expect(teacher["[data-dial=preset]"]).to_have_value("worn")


def test_many_files_join_a_class_though_it_is_renamed_and_each_can_be_reached(teacher):
    teacher.open_tab("Our classes")
    files = [
        {"name": f"{n}.png", "mimeType": "image/png", "buffer": png(box(0.2 + n / 80, 0.8))}
        for n in range(45)
    ]
    with teacher.page.expect_file_chooser() as chooser:
        teacher.press("Add files to A")
    chooser.value.set_files(files)
    teacher.set("#classes input", "tall")
    expect(teacher[".cards b"].first).to_have_text("45")
    keys = teacher.view()["classes"][0]["examples"]

    teacher.press("See the cards of tall")
    teacher["#examples button"].first.dblclick()
    teacher["#examples button"].first.click()
    teacher["#remove-examples"].dblclick()
    teacher["#examples button"].last.click()
    teacher.press("Move to B", "Back to the machine")
    assert [each["examples"] for each in teacher.view()["classes"]] == [keys[1:-1], keys[-1:]]
    teacher.key("Control+z", "Control+z")
    assert teacher.counts() == [45, 0]


def test_deleting_everything_asks_first(teacher):
    collect_and_train(teacher)
    teacher.open_tab("Save")
    teacher.press("Delete everything", "No")
    assert teacher.counts() == [1, 1]
    teacher.press("Delete everything", "Delete it all")
    assert teacher.counts() == [0, 0]
    expect(teacher["#undo"]).to_be_disabled()


def test_the_emulated_rig_follows_and_losing_it_does_not_end_the_lesson(start, new_tab, stack):
    rig = stack.enter_context(virtual_rig("MCP4251", 13))
    teacher = new_tab().visit(start(preset="breadboard", port=rig.port))

    def codes():
        return (128 + np.rint(teacher.view()["pots"]["weights"][0])).tolist()

    expect(teacher["#rig"]).to_have_text("Rig follows")
    teacher.press("Epoch")
    expect(teacher["#epochs"]).to_have_text("1")
    trained = codes()
    assert rig.codes() == trained != [128] * 26
    teacher[".bank"].press("+")
    assert codes() == rig.codes() != trained

    rig.close()
    expect(teacher["#rig"]).to_have_text("Rig lost")
    teacher.press("Connect again")
    expect(teacher["#notice"]).to_contain_text("The lesson goes on without the rig")
    teacher.press("No", "Epoch")
    expect(teacher["#epochs"]).to_have_text("2")


def test_with_measure_the_meter_shows_what_the_emulated_board_reads(start, new_tab, stack):
    rig = stack.enter_context(virtual_rig("MCP4251", 13))
    rig.tell("pull", 12)  # It holds the bias pot.
    options = {"preset": "breadboard", "settings": FEW_CARDS, "port": rig.port, "measure": True}
    teacher = new_tab().visit(start(**options))
    expect(teacher["#rig"]).to_have_text("Rig sums, with a fault")
    expect(teacher["#notice"]).to_contain_text("Chip 13")
    teacher.press("OK", "Deal a card")
    for key in ["ArrowDown"] * 5 + ["+"] * 16:
        teacher[".bank"].press(key)
    expect(teacher["#tip"]).to_contain_text("weight +127")
    assert abs(teacher.view()["card"]["sums"][0]) < 60

    teacher.press("Reset", "Epoch")
    expect(teacher["#epochs"]).to_have_text("1")
    assert teacher.accuracy() > 70
    teacher.choose("preset", "sketchpad")
    expect(teacher["#rig"]).to_have_text("Rig idle")
    teacher.choose("preset", "breadboard")
    expect(teacher["#rig"]).to_contain_text("Rig sums")
