"""`python -m benchmarks.aihwkit_comparison PYTHON`: the same parts here and in IBM's aihwkit.

PYTHON is an interpreter that has aihwkit, which is no dependency of mark1.
"""

import argparse
import pickle
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

import mark1
from mark1.hardware.inference import pot_inputs
from mark1.runs.run import mount, timeline

DEVICES, SEEDS, STEP = 1000, 20, 8
EPOCHS, SETTLED = 12, 4
FLAWS = {"speed_spread": 0.2, "jitter": 0.3}
PARTS = {
    "straight": {"step_up": [1, 1], "step_down": [1, 1], **FLAWS},
    "unequal": {"step_up": [1, 1], "step_down": [0.8, 0.8], **FLAWS},
    "soft end stops": {"step_up": [2, 0], "step_down": [0, 2], **FLAWS},
    "table": {"step_up": [0.5, 1.5, 1, 0.2], "step_down": [0.2, 1, 1.5, 0.5], **FLAWS},
    "ratchet": {"step_up": [1, 1], "step_down": [1, 1], "speed_spread": 0, "jitter": 0}
    | {"motion": "ratchet", "levels": 255},
}


def in_aihwkit(python: str, calls: list[tuple[Any, ...]]) -> list[Any]:
    side = Path(__file__).with_name("aihwkit_side.py")
    done = subprocess.run(
        [python, side], input=pickle.dumps(calls), stdout=subprocess.PIPE, check=True
    )
    return pickle.loads(done.stdout)


def configured(part: dict[str, Any]) -> mark1.Config:
    settings = {"pots": {"limit": 127, **part}, "training.step": STEP, "retina.signals": "scaled"}
    return mark1.configure("ideal", settings=settings)


def compare_responses(python: str) -> None:
    print("| part | largest gap of the means | in standard errors | spread: ours / aihwkit's |")
    print("|---|---|---|---|")
    ramps = np.repeat([1.0, -1, 1, -1], [100, 200, 150, 50])
    pulses = {name: ramps * (0.3 if name == "ratchet" else 1) for name in PARTS}
    calls = [("respond", PARTS[name], pulses[name].tolist(), DEVICES) for name in PARTS]
    for (name, part), paths in zip(PARTS.items(), in_aihwkit(python, calls), strict=True):
        # One pot of each unit, since a unit's pots share the jitter of a pulse.
        deck = mark1.Deck.from_arrays(np.ones((DEVICES, 1)), range(DEVICES))
        machine, ours, theirs = mark1.Run.start(deck, configured(part)).machine, [], np.array(paths)
        for pulse in pulses[name]:
            machine.turn(np.full(machine.size, pulse))
            ours.append(machine.weights[:, 0])
        gaps = np.abs(np.mean(ours, axis=1) - theirs.mean(axis=1))
        errors = np.sqrt((np.var(ours, axis=1) + theirs.var(axis=1)) / DEVICES)
        spreads = f"{np.std(ours, axis=1).mean():.2f} / {theirs.std(axis=1).mean():.2f}"
        print(
            f"| {name} | {gaps.max():.2f} | {(gaps / errors).max():.1f} | {spreads} |", flush=True
        )


def compare_drift(python: str) -> None:
    """The same exponents on both sides. Ours drift card by card in training, and then stand."""
    print("| power | spread | share kept after a year | largest gap in training | after a year |")
    print("|---|---|---|---|---|")
    start, onset_s, year_s = np.linspace(1, 127, DEVICES), 20, 365 * 86400
    deck = mark1.Deck.from_arrays(np.zeros((2, DEVICES - 1)), [0, 1])
    for power, spread in (0.01, 0), (0.05, 0.3), (0.1, 0.5):
        drift = {"power": power, "power_spread": spread, "onset_s": onset_s}
        run = mark1.Run.start(deck, mark1.configure("ideal", settings={"drift": drift}))
        run.weights = [start]
        run.train(deck, epochs=2000, rule=lambda sums, targets: 0 * targets)
        ours = [run, run.changed({}, after=year_s)]
        powers = run.machine.drift.ageing.powers[0, :DEVICES].tolist()
        times = [each.figures()["machine_seconds"] for each in ours]
        theirs = in_aihwkit(python, [("drift", start.tolist(), powers, onset_s, t) for t in times])
        gaps = np.abs(np.vstack([each.weights for each in ours]) / theirs - 1).max(axis=1)
        kept = np.mean(ours[1].weights / start)
        print(f"| {power} | {spread} | {kept:.3f} | {gaps[0]:.0e} | {gaps[1]:.0e} |", flush=True)


def compare_training(python: str) -> None:
    """Accuracy is the mean of the later epochs, since it leaps about under the classic rule."""
    print("| part | accuracy | aihwkit's | gap | time for a card | × its tile | × its layer |")
    print("|---|---|---|---|---|---|---|")
    cards = mark1.configure().cards
    deck, unseen = mark1.render_deck(cards, 0), mark1.render_deck(cards, 0, unseen=True)
    for name, part in PARTS.items():
        ours, seconds = [], []
        for seed in range(SEEDS):
            run = mark1.Run.start(deck, configured(part), seed)
            training, started = timeline(run, mount(run, deck), epochs=EPOCHS), time.process_time()
            training.run()
            seconds.append(time.process_time() - started)
            run = mark1.Run.start(deck, configured(part), seed).train(deck, unseen, epochs=EPOCHS)
            ours.append(np.mean([epoch.test_accuracy for epoch in run.curve[SETTLED:]]))
        inputs, tests = (
            pot_inputs(run.machine, run.input_spec.ink(each, run.config)) for each in (deck, unseen)
        )
        job = "train", part, inputs.tolist(), deck.classes.tolist(), STEP, EPOCHS
        *tiles, layer = in_aihwkit(python, [(*job, "tile")] * SEEDS + [(*job, "layer")])
        theirs = [
            np.mean((np.array(weights[SETTLED:]) @ tests.T).argmax(axis=1) == unseen.classes)
            for weights, _ in tiles
        ]
        error = np.sqrt((np.var(ours, ddof=1) + np.var(theirs, ddof=1)) / SEEDS)
        our_s, tile_s = np.median(seconds), np.median([spent for _, spent in tiles])
        print(
            f"| {name} | {np.mean(ours):.3f} | {np.mean(theirs):.3f} "
            f"| {np.mean(ours) - np.mean(theirs):+.3f} ± {error:.3f} "
            f"| {our_s / EPOCHS / len(deck) * 1e6:.2f} µs "
            f"| {tile_s / our_s:.0f} | {layer[1] / our_s:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has aihwkit")
    python = parser.parse_args().python
    compare_drift(python)
    print()
    compare_responses(python)
    print()
    compare_training(python)
