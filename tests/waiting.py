"""Waiting for a condition, never for a fixed time."""

import time

PATIENCE_S = 180


def wait_for(condition, complaint=lambda: ""):
    give_up = time.monotonic() + PATIENCE_S
    while not (outcome := condition()):
        assert time.monotonic() < give_up, complaint()
        time.sleep(0.02)
    return outcome
