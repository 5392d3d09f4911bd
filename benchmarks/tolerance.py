"""`python -m benchmarks.tolerance`: do fresh machines bear out the limits of the default study?

Each fresh machine has a seed, and so cards and parts, that the study did not use. A limit is borne
out if their loss reaches the drop within its interval, and "never" if the worst value stays below
the drop, both allowing for their own sampling error.
"""

import time

import numpy as np

import mark1
from benchmarks.decks import scratch
from mark1.report.intervals import half_interval
from mark1.report.tolerance_data import Limit
from mark1.studies.tolerance.flaws import UNATTENDED, flaws_of

SEEDS = range(1000, 1040)
DROP = 0.02
FLAWS = {flaw.key: flaw for flaw in flaws_of(mark1.configure())}


def loss(sound: mark1.Run, limit: Limit, value: float) -> float:
    deck, test = sound.history.deck, sound.history.test_deck
    settings = FLAWS[limit.setting].settings(value, sound.config)
    if limit.when == "during":
        flawed = mark1.train(deck, settings=settings, seed=sound.seed, rule="classic").test(test)
    else:
        wait_s = value if limit.setting == UNATTENDED else limit.wait_s
        flawed = sound.test(test, settings=settings, after=wait_s)
    return sound.test(test, after=limit.wait_s).accuracy - flawed.accuracy


def main() -> None:
    start = time.perf_counter()
    limits = mark1.tolerance(out=scratch()).found
    print(f"The study took {time.perf_counter() - start:.0f} s.\n")
    machines, borne_out = [mark1.train(seed=seed) for seed in SEEDS], 0
    print("| flaw | when | limit | points lost at low, limit and high, or at worst | borne out |")
    print("|---|---|---|---|---|")
    for limit in limits:
        values = [limit.low, limit.value, limit.high] if limit.value else [limit.worst]
        if limit.value and limit.unit == "taps":
            values[0] = max(2, limit.low - 2)  # the loss reaches the drop at the next count
        losses = [np.array([loss(run, limit, value) for run in machines]) for value in values]
        means, halves = np.mean(losses, axis=1), np.array([half_interval(each) for each in losses])
        holds = min(means - halves) <= DROP and (not limit.value or max(means + halves) >= DROP)
        borne_out += holds
        lost = ", ".join(
            f"{100 * m:.1f} ± {100 * h:.1f}" for m, h in zip(means, halves, strict=True)
        )
        verdict = "yes" if holds else "NO"
        print(f"| {limit.setting} | {limit.when} | {limit.in_words()} | {lost} | {verdict} |")
    print(f"\nFresh machines bear out {borne_out} of {len(limits)} limits.")


if __name__ == "__main__":
    main()
