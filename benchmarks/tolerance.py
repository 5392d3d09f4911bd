"""`python -m benchmarks.tolerance`: do fresh runs bear out the limits of the default study?

Each fresh run has a seed, and so cards and parts, that the study did not use.
"""

import time

import numpy as np

import mark1
from benchmarks.decks import scratch
from mark1.report.intervals import half_interval

SEEDS = range(1000, 1040)
DROP = 0.02


def accuracy(sound: mark1.Run, limit: dict, value: float | None) -> float:
    deck, test = sound.history.deck, sound.history.test_deck
    if limit["setting"] == "unattended_s":
        return sound.test(test, after=value or 0).accuracy
    settings = {} if value is None else {limit["setting"]: value}
    if limit["when"] == "after" or value is None:
        return sound.test(test, settings=settings, after=limit["wait_s"]).accuracy
    return mark1.train(deck, settings=settings, seed=sound.seed).test(test).accuracy


def main() -> None:
    start = time.perf_counter()
    limits = [each for each in mark1.tolerance(out=scratch()).limits if each["value"] is not None]
    print(f"The study took {time.perf_counter() - start:.0f} s.\n")
    machines, borne_out = [mark1.train(seed=seed) for seed in SEEDS], 0
    print("| flaw | when | limit | points lost at its low end | at it | at its high end |")
    print("|---|---|---|---|---|---|")
    for limit in limits:
        sound = np.array([accuracy(run, limit, None) for run in machines])
        losses = [
            sound - [accuracy(run, limit, limit[end]) for run in machines]
            for end in ("low", "value", "high")
        ]
        means, halves = np.mean(losses, axis=1), half_interval(np.transpose(losses))
        borne_out += min(means - halves) <= DROP <= max(means + halves)
        cells = (f"{100 * m:.1f} ± {100 * h:.1f}" for m, h in zip(means, halves, strict=True))
        print(
            "|",
            limit["setting"],
            "|",
            limit["when"],
            "|",
            limit["value"],
            "|",
            " | ".join(cells),
            "|",
        )
    print(f"\nFor {borne_out} of {len(limits)} limits, the drop is met within the interval.")


if __name__ == "__main__":
    main()
