"""Which runs a board can keep."""

import pytest

import mark1
from mark1.runs.boards import check_keepable
from mark1.runs.input_spec import InputSpec


def test_a_machine_too_large_to_keep_is_pointed_to_the_eye_and_not_to_a_mirror():
    run = mark1.Run(mark1.configure(), InputSpec(labels=("a", "b", "c")))
    with pytest.raises(mark1.InputError, match="--preset gates or eye") as refusal:
        check_keepable(run)
    assert "mirror" not in str(refusal.value)
