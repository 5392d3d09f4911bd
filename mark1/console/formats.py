"""The bytes of a stored machine, and the migration from those of workspace format 1."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from mark1.runs.record import hash_of, read_arrays


def zipped_machine(record: str, run: bytes | str, state: bytes) -> bytes:
    """With no dates in it, so that the same machine gives the same bytes."""
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in {"record.json": record, "run.json": run, "state.npz": state}.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return file.getvalue()


def upgraded_machine(content: bytes) -> bytes:
    """Format 1 held a run of format 2 as a state.npz, with a record of its own among the arrays."""
    if "record.npy" not in ZipFile(io.BytesIO(content)).namelist():
        return content
    record = json.loads(read_arrays(content)["record"].item())
    intake = record.pop("input_spec")
    record["classes"] = len(intake["labels"])
    run = {
        "format": 2,
        "seed": record.pop("seed"),
        "labels": intake.pop("labels"),
        "figures": {"train_accuracy": None, "test_accuracy": None},
        "settings": record["settings"],
        "intake": intake,
        "origin": record.pop("origin"),
        "review": None,
        "state_sha256": hash_of(content),
    }
    return zipped_machine(json.dumps(record), json.dumps(run), content)
