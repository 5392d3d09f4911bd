"""The page in Chromium and in Firefox, used as a class uses it."""

import json
import random
import re
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from mark1.console.store import Store
from mark1.console.view import view as view_of
from mark1.errors import InputError
from mark1.studies.lessons import LESSONS
from tests.console.harness import (
    SQUARE,
    TRIANGLE,
    Room,
    box,
    command,
    crossed_square,
    encoded,
    plan,
    wait_for,
)

DOCS = Path(__file__).parents[2] / "docs"


def figures_agree(teacher):
    """Read in one go, since the machine may be running."""
    sentence, read_out, chart, epochs, last, meters = teacher.page.evaluate(
        """async () => {
            const { view } = await import("/page/connection.js");
            const text = (selector) => document.querySelector(selector).textContent;
            await new Promise(requestAnimationFrame);
            const meters = [...document.querySelectorAll("canvas.meter")];
            const chart = document.querySelector("#chart").ariaLabel;
            return [text("#sentence"), text("#accuracy"), chart, text("#epochs"),
                view.chart.at(-1)[1], meters.map((meter) => meter.ariaValueText)];
        }"""
    )
    assert re.findall(r"gets (\d+%)", sentence) in ([], [read_out]), sentence
    assert chart.endswith(f"Right now: {read_out}.")
    assert read_out == ("—" if last is None else f"{int(last * 100 + 1e-9)}%")
    if said := re.search(r"Epoch (\d+), .* had (\d+) wrong answers? and (\d+) corr", sentence):
        assert chart.startswith("Epoch {}: {} wrong, {} corrections".format(*said.groups()))
    if said := re.search(r"Epoch (\d+) needed no correction", sentence):
        assert re.match(rf"Epoch {said[1]}: \d+ wrong, 0 corrections", chart)
        assert epochs == said[1]
    if said := re.search(r"add up on the meters?: (.*)", sentence):
        assert re.findall(r"[+−][\d,]*\d|(?<!bit )\b0", said[1]) == meters


def autosaved(folder):
    """The view that the console would come back with, if it were killed now."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder / "runs" / "console", Path(scratch, "console"))
        # It may have been copied in the middle of a write.
        with closing(Store(copy)) as store, suppress(InputError):
            return json.loads(json.dumps(view_of(Room(plan(copy.parent), store))))
    return None


def wait_until_autosaved(folder, condition):
    def holds():
        view = autosaved(folder)
        return view and condition(view)

    wait_for(holds)


def work_in(view):
    classes = [(each["name"], each["examples"]) for each in view["classes"]]
    return {part: view[part] for part in ("machine", "machines", "pots", "correction")} | {
        "classes": classes
    }


def actions(teacher, chance):
    """Everything that the page can do to its machines and examples, each as one function."""

    def under(tab, *buttons):
        def act():
            teacher.open_tab(tab)
            teacher.press(*buttons)

        return act

    def a_class():
        return chance.choice(teacher.view()["classes"])

    def a_box():
        return box(chance.uniform(0.2, 0.9), chance.uniform(0.2, 0.9))

    def run_a_while():
        teacher.pace("Real")
        teacher.press("Run")
        if teacher.view()["status"]["motion"]:
            figures_agree(teacher)
            teacher.press("Pause")

    def run_to_the_end():
        teacher.pace("Flat out")
        teacher.press("Run")

    def tell():
        teacher.open_tab("Try it")
        teacher.press("Deal a card") if chance.random() < 0.5 else teacher.draw(a_box())
        teacher.key("Escape")
        teacher.click("#answers button")

    def add_card():
        teacher.open_tab("Our classes")
        teacher.draw(a_box())
        teacher.press(f"Add the card to {a_class()['name']}")

    def drop_on_each():
        for place, count in enumerate(teacher.counts()):
            teacher.drop(f"#classes li:nth-child({place + 1})", {"a.png": encoded(a_box())})
            wait_for(lambda: teacher.counts()[place] > count)  # noqa: B023
            yield

    def rename_class():
        teacher.open_tab("Our classes")
        teacher.set("#classes input", f"C++ {chance.randrange(99)} 🙂")

    def in_gallery(selector):
        def act():
            teacher.open_tab("Our classes")
            teacher.press(f"See the cards of {a_class()['name']}")
            if teacher.text("#examples button") is not None:
                teacher.click("#examples button")
            teacher.click(selector)

        return act

    def in_machines(act):
        return lambda: (teacher.click("#list-machines"), act())

    def pick_machine():
        place = chance.randrange(len(teacher.view()["machines"]))
        teacher.click(f"#machine-list li:nth-child({place + 1}) button")

    def by_hand():
        for act in (under("By hand", "4×4"), lambda: teacher.press("Next mistake")):
            act()
            yield
        teacher.key("Enter")

    def turn_knob():
        teacher.page.evaluate("() => document.querySelector('.bank').focus()")
        teacher.key("+")

    def damage():
        teacher.open_tab("Break it")
        fault = chance.choice(["pots.levels", "pots.limit", "retina.dead", "pots.stuck"])
        teacher.slide(fault, chance.randrange(1, 5))

    def save_and_open():
        under("Save", "Save a copy")()
        yield
        wait_for(lambda: teacher.text("#runs option[value]"))
        teacher.press("Open this run")

    def choose(dial, *values):
        return lambda: teacher.choose(dial, chance.choice(values))

    return [
        *(lambda name=name: teacher.press(name) for name in ("Phase", "Card", "Epoch", "Reset")),
        *(run_a_while, run_to_the_end, run_to_the_end, tell, add_card, drop_on_each, rename_class),
        *(by_hand, turn_knob, damage, save_and_open),
        *map(in_gallery, ("#remove-examples", "#destinations button", "#remove-class")),
        in_machines(pick_machine),
        in_machines(lambda: teacher.set("#machine-name", f"mine {chance.randrange(999)}")),
        in_machines(lambda: teacher.click("#delete-machine")),
        choose("preset", "default", "worn"),
        choose("training.rule", "batch", "averaged", "hebb"),
        choose("cards", "own", "two"),
        under("Our classes", "New class"),
        under("By hand", "Large"),
        under("Break it", "A year"),
        under("Break it", "Mend it"),
        under("Save", "Start afresh"),
    ]


def test_a_kill_loses_nothing_and_undo_walks_back_through_all_that_was_done(any_tab, tmp_path):
    teacher, chance = any_tab, random.Random(15)
    few = "--set", "cards.count=20", "--set", "cards.test_count=20"
    with command(tmp_path, *few, "--http-port", 0) as (_, address):
        states = [work_in(teacher.visit(address).view())]

        def note():
            teacher.wait_until_stopped()
            if teacher.text("dialog[open]"):
                teacher.key("Escape", "Escape")
            teacher.key("Escape")
            figures_agree(teacher)
            if (state := work_in(teacher.view())) != states[-1]:
                states.append(state)

        sequence = actions(teacher, chance)
        # The end is sure to have examples, and more than one machine, to bring back.
        sequence = [*chance.sample(sequence, len(sequence)), sequence[9], sequence[5], sequence[11]]
        for act in sequence:
            steps = act()
            for _ in steps if hasattr(steps, "send") else ():
                note()
            note()
        wait_until_autosaved(tmp_path, lambda view: work_in(view) == states[-1])
    assert len(states) > 25
    teacher.sees("#busy", "The console does not answer")

    with command(tmp_path, *few, "--http-port", urlsplit(address).port):
        teacher.sees("#notice", f"kept {len(states[-1]['machines'])} machines and")
        teacher.press("OK")
        assert work_in(teacher.view()) == states.pop()
        while teacher.view()["history"]["undo"]:
            teacher.press("Undo")
            figures_agree(teacher)
            if states and work_in(teacher.view()) == states[-1]:
                states.pop()
        assert states == []
        teacher.page.goto("about:blank")
    teacher.errors[:] = [error for error in teacher.errors if "ws://" not in error]  # while down


def test_a_kill_while_it_trains_brings_back_what_was_autosaved_on_the_way(new_tab, tmp_path):
    teacher, few = new_tab(), ("--set", "cards.count=20", "--set", "cards.test_count=5")
    with command(tmp_path, *few, "--http-port", 0) as (_, address):
        teacher.visit(address).pace("×10")
        teacher.press("Run")
        seconds = wait_for(lambda: teacher.view()["status"]["seconds"])
        wait_until_autosaved(tmp_path, lambda view: view["status"]["seconds"] >= seconds)
        assert teacher.view()["status"]["motion"]
        teacher.page.goto("about:blank")
    with command(tmp_path, *few, "--http-port", 0) as (_, address):
        assert teacher.visit(address).view()["status"]["seconds"] >= seconds
        teacher.page.goto("about:blank")


LIT_KNOBS = """() => {
    const bank = document.querySelector(".bank"), size = bank.width / 4;
    const { x, y } = bank.getBoundingClientRect(), pen = bank.getContext("2d");
    const green = (left, top) => pen.getImageData(left, top, 1, 1).data[1];
    return [...Array(17).keys()]
        .map((pot) => [(pot % 4) * size, Math.floor(pot / 4) * size])
        .filter(([left, top]) => green(left + size / 9, top + size / 9) > 110)
        .map(([left, top]) => [x + left + size / 2, y + top + size / 2]);
}"""


def obey_the_sentence(teacher, by_keys):
    """A pupil who sees only the screen. Returns how many presses it took to finish."""
    for presses in range(151):
        sentence = teacher.text("#sentence")
        assert "Press Run" not in sentence
        if "No mistake is left" in sentence:
            return presses
        if by_keys:
            assert re.search("Press Next mistake|press Enter", sentence)
            teacher.key("Enter")
        elif "Press Next mistake" in sentence:
            teacher.press("Next mistake")
        else:
            assert "Turn each lit knob" in sentence
            to_go = int(re.search(r"(\d+) knobs? to go", sentence)[1])
            wait_for(lambda: len(teacher.page.evaluate(LIT_KNOBS)) == to_go)  # noqa: B023
            teacher.page.mouse.click(*teacher.page.evaluate(LIT_KNOBS)[-1])
            teacher.settle()
    pytest.fail("150 presses were not enough")


def test_a_pupil_who_obeys_the_sentence_finishes_4x4_by_keyboard(any_tab, start, record_property):
    any_tab.visit(start()).open_tab("By hand")
    any_tab.press("4×4")
    record_property("presses", obey_the_sentence(any_tab, by_keys=True))
    assert any_tab.accuracy() >= 90


def lesson_says(teacher, words):
    page = "() => document.querySelector('iframe').contentDocument?.body?.innerText"
    wait_for(lambda: words in (teacher.page.evaluate(page) or ""), lambda: words)


def test_the_lesson_of_45_minutes_shows_what_its_plan_says(any_tab, start, record_property):
    section = (DOCS / "teaching.md").read_text("utf-8").split("\n## One lesson of 45")[1]
    plan = re.findall(r"^\| \d+–\d+ \| (.*?) \|", section.partition("\n## ")[0], re.M)
    teacher = any_tab.visit(start(settings={}))

    def follow(words):
        """The next row of the plan must say just what is done here."""
        assert plan.pop(0) == words
        figures_agree(teacher)

    follow("Draw a triangle on the card. The photocells show it.")
    teacher.draw(TRIANGLE)
    assert 40 < sum(cell > 0.25 for cell in teacher.view()["card"]["cells"]) < 200

    follow("**By hand**, then **4×4**. Do what the sentence says, until no mistake is left.")
    teacher.open_tab("By hand")
    teacher.press("4×4")
    record_property("presses", obey_the_sentence(teacher, by_keys=False))
    assert teacher.accuracy() >= 90

    follow("**Large**. Press **Phase** four times. Press **Run**, and after a while **Flat out**.")
    teacher.press("Large")
    for words in ("of the 400 photocells", "add up", "can only guess", "the motors turn"):
        teacher.press("Phase")
        teacher.hears(words)
    teacher.press("Run")
    teacher.pace("Flat out")
    teacher.hears(re.compile(r"has learned .* would have taken \d+ h"))
    assert (trained := teacher.accuracy()) >= 95

    follow("**Try it**. Draw shapes. If it is wrong, press the right answer, again if it asks.")
    teacher.open_tab("Try it")
    teacher.draw(SQUARE)
    teacher.is_answered("square")
    teacher.press("Clear")
    teacher.draw(crossed_square(0.25))
    teacher.press("square")
    if "once more" in teacher.text("#sentence"):
        teacher.press("square")
    teacher.is_answered("square")
    assert teacher.accuracy() >= trained - 3

    follow(
        "**Break it**. Move **Cells out** to 75%: the score falls. Press **Run**: it rises again."
    )
    teacher.open_tab("Break it")
    teacher.slide("retina.dead", 4)
    teacher.hears("300 of 400")
    assert (broken := teacher.accuracy()) < trained - 5
    teacher.press("Run")
    teacher.wait_until_stopped()
    assert teacher.accuracy() >= broken + 5

    follow("**Lessons**, then **logic**. Show only the gates that are set by hand.")
    teacher.open_tab("Lessons")
    assert teacher.sees("#lessons", "".join(LESSONS))
    teacher.press("logic")
    lesson_says(teacher, "XOR")
    teacher.key("PageDown")
    wait_for(lambda: teacher.page.evaluate("() => frames[0].scrollY"))

    follow("**Back to the machine**, then **xor**. Scroll to “The story”.")
    teacher.press("Back to the machine", "xor")
    lesson_says(teacher, "The story")
    lesson_says(teacher, "1958")
    assert plan == []

    teacher.page.evaluate("() => history.back()")
    wait_for(lambda: teacher.text("dialog[open]") is None)
    assert teacher.accuracy() > broken


def test_a_clicker_steps_the_machine_though_a_selector_or_a_slider_has_the_focus(any_tab, start):
    teacher = any_tab.visit(start())
    teacher.choose("training.rule", "classic")
    teacher.key("PageDown")
    teacher.open_tab("Break it")
    teacher.slide("retina.dead", 1)
    teacher.key("PageDown")
    view = teacher.view()
    assert view["card"]["phase"] in ("expose", "sum")
    assert view["machine"]["address"] == {
        "preset": "sketchpad",
        "training.rule": "classic",
        "retina.dead": "0.1",
    }
