"""`python -m benchmarks.drift [SEED]`: the default tick beside a tick of one card.

Random drift of each kind, from mild to ruinous, on scikit-learn's digits. It exits with 1 if a gap
is above 0.02 by more than two standard errors.
"""

import sys

import numpy as np
from sklearn.datasets import load_digits

import mark1
from mark1.hardware.drift import tick_for

CASES, SEEDS, EPOCHS = 36, 12, 3
ALLOWED = 0.02


def random_drift(chance: np.random.Generator, kind: int) -> dict[str, float]:
    """A walk, a decay, a power law, or all three."""

    def between(low: float, high: float) -> float:
        return float(f"{np.exp(chance.uniform(np.log(low), np.log(high))):.2g}")

    toward = {"toward": float(chance.choice([0, -130, 40]))}
    kinds = [
        {"walk": between(1, 1000)},
        {"decay_h": between(0.003, 30), **toward},
        {"power": between(0.005, 0.5), "onset_s": between(0.03, 100), **toward}
        | {"power_spread": between(0.05, 1)},
    ]
    return kinds[kind] if kind < len(kinds) else kinds[0] | kinds[1] | kinds[2]


def accuracies(deck: mark1.Deck, drift: dict[str, float]) -> np.ndarray:
    runs = [
        mark1.train(
            deck, test=0.25, epochs=EPOCHS, rule="classic", settings={"drift": drift}, seed=seed
        )
        for seed in range(SEEDS)
    ]
    return np.array([run.test_accuracy for run in runs])


def main(seed: str = "0") -> int:
    deck = mark1.Deck.from_arrays(*load_digits(return_X_y=True))
    chance, gaps, missed = np.random.default_rng(int(seed)), [], 0
    print("| drift | tick | default | every card | gap |\n|---|---|---|---|---|")
    for case in range(CASES):
        drift = random_drift(chance, case % 4)
        config = mark1.configure(settings={"drift": drift})
        exposure_s = config.retina.exposure_s
        tick_s = tick_for(config.drift, config.training.step, config.pots.limit, exposure_s)
        default, each = accuracies(deck, drift), accuracies(deck, drift | {"tick_s": exposure_s})
        gap, error = np.mean(default - each), np.std(default - each, ddof=1) / np.sqrt(SEEDS)
        gaps.append(gap)
        missed += abs(gap) - 2 * error > ALLOWED
        print(
            f"| {drift} | {tick_s:.0f} s | {default.mean():.3f} | {each.mean():.3f} "
            f"| {gap:+.3f} ± {error:.3f} |",
            flush=True,
        )
    print(f"\nMean gap {np.mean(gaps):+.4f}, largest {np.abs(gaps).max():.3f}, {missed} missed.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
