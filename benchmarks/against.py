"""`python -m benchmarks.against COMMIT`: every `fit`, side by side with that commit's.

A cell is our processor time over the commit's, so below 1 is faster. The two take turns on the
same arrays.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from benchmarks.decks import CARDS, arrays, scratch
from benchmarks.training import EPOCHS, fits

_ROUNDS = 3
_TIMER = """
import pickle, sys, time, timeit
from mark1.sklearn import Mark1Classifier
for file in sys.stdin:
    X, y, model = pickle.load(open(file.strip(), "rb"))
    fit = lambda: Mark1Classifier(**model).fit(X, y)
    times = timeit.repeat(fit, timer=time.process_time, number=1, repeat=max(2, 20_000 // len(X)))
    print(min(times), flush=True)
"""


def _timer(source: Path) -> subprocess.Popen[str]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": str(source)}
    return subprocess.Popen(
        [sys.executable, "-c", _TIMER], cwd=source, env=environment, text=True, **pipes
    )


def _seconds(timer: subprocess.Popen[str], job: Path) -> float:
    print(job, file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def main(commit: str) -> None:
    ours, theirs, job = Path(__file__).parents[1], scratch(), scratch() / "job"
    archive = subprocess.run(
        ["git", "archive", commit, "mark1"], cwd=ours, capture_output=True, check=True
    )
    subprocess.run(["tar", "x"], cwd=theirs, input=archive.stdout, check=True)
    print("| row |", " | ".join(f"{cards:,} cards" for cards in CARDS), "|\n|---|---|---|---|")
    with _timer(ours) as new, _timer(theirs) as old:
        for name, (deck, model) in fits().items():
            cells = []
            for cards in CARDS:
                job.write_bytes(pickle.dumps((*arrays(cards, *deck), {"epochs": EPOCHS, **model})))
                times = [(_seconds(new, job), _seconds(old, job)) for _ in range(_ROUNDS)]
                now, then = map(min, zip(*times, strict=True))
                cells.append(f"{now / then:.2f}")
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
