"""Goes on with a sweep that the first release began.

Its keys hashed the ink as it was then found, so they cannot be worked out again. Its rows are
matched by their settings and seeds instead, and a few are done again to see that they belong.
"""

import math
from collections.abc import Mapping

from mark1.config import Config, configure
from mark1.runs.migrations import CARDS_OF_FORMAT_1
from mark1.studies.sweeps.plan import Plan
from mark1.studies.sweeps.trials import Row, digest

_REPEATED = 8
_AGREEMENT = {"epochs": 0.1, "machine_seconds": 0.05, "corrections": 0.2}
"""As shares. The last bits of a card can change the course of one run, but hardly that of many."""
_SKETCHPAD = {
    "cards": {"by_hand": 0.7, "wobble": 1.2, "smallest": 0.5},
    "optics": {"framing": "even", "zoom": 0.8},
    "training": {"margin": 200, "step": 3},
}


def as_in_format_1(config: Config) -> Config:
    """The settings that today give what these gave in the first release."""
    signals = {"signals": "one_factor"} if config.retina.signals == "scaled" else {}
    if config.preset == "sketchpad":
        given = config.differences(configure("sketchpad"))
        config = config.changed(_SKETCHPAD).changed(given)
    optics = {"framing": config.optics.framing}  # it was never open to choice
    return config.changed({"cards": CARDS_OF_FORMAT_1, "optics": optics, "retina": signals})


def is_format_1(rows: Mapping[str, Row]) -> bool:
    return any("/" in key for key in rows)


def adopt(rows: Mapping[str, Row], plan: Plan) -> dict[str, Row] | None:
    """The rows under the plan's keys, or None if they are those of another sweep."""
    trials = {digest([trial.varied, trial.seed]): trial for trial in plan.trials}
    pairs = []
    for row in rows.values():
        trial = trials.get(digest([{k: v for k, v in row.items() if "." in k}, row["seed"]]))
        if not trial or row.get("accuracy_after", {}).keys() != plan.after.keys():
            return None
        pairs.append((trial, row))
    some, then = zip(*pairs[:: math.ceil(len(pairs) / _REPEATED)], strict=True)
    now = [row for _, row in plan.workload.do(some)]
    if now[0].get("labels") != then[0]["labels"] or any("error" in row for row in now):
        return None
    if (now[0]["test_accuracy"] is None) != (then[0]["test_accuracy"] is None):
        return None
    for figure, share in _AGREEMENT.items():
        if not math.isclose(
            *(sum(row[figure] for row in each) for each in (now, then)), rel_tol=share
        ):
            return None
    return {trial.key: row for trial, row in pairs}
