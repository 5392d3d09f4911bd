"""All that exists for the runs of earlier releases.

Each step changes the contents of run.json and state.npz to the next format. It writes down the
choices that the old release made, so that no other code asks how old a run is.
"""

import re
from collections import Counter
from typing import Any

import numpy as np

from mark1.array import Array
from mark1.cards import Deck
from mark1.hardware.pots import MOTORS
from mark1.runs.history import Origin

CARDS_OF_FORMAT_1 = {"thick": 0, "rounded": 0, "crossed": 0}
_COUNTED = "counted:"
"""In format 2 this began a fingerprint that held only the number of cards."""

_SPARE_CARDS = 2
_SPARE_SHARE, _SPARE_SHARE_IN_PLACE = 0.01, 0.15


def upgrade(saved: dict[str, Any], arrays: dict[str, Array]) -> None:
    for step in (_from_format_1, _from_format_2)[saved["format"] - 1 :]:
        step(saved, arrays)


def same_pictures(origin: Origin, deck: Deck, accuracy_moved: float) -> bool:
    """Whether a deck can be that of a run of format 1, going by its size and its score.

    That format hashed the ink as it was then found, which no deck gives bit for bit today. Cards
    that lie where they lay are trusted further.
    """
    spare = _SPARE_SHARE_IN_PLACE if deck.source == origin.data else _SPARE_SHARE
    same_size = origin.card_count in (0, len(deck))
    return same_size and abs(accuracy_moved) <= spare + _SPARE_CARDS / len(deck)


def upgrade_intake(intake: dict[str, Any]) -> None:
    """Formats 1 and 2, and a board's note, held only the inputs' names, such as `colour = red`."""
    if not (names := intake.pop("columns", None)):
        return
    times = Counter(name.rpartition(" = ")[0] for name in names)
    words: dict[str, list[str]] = {}
    for name in names:
        column, _, word = name.rpartition(" = ")
        if column and times[column] > 1:
            words.setdefault(column, []).append(word)
        else:
            words[name] = []
    columns = []
    for name in words:
        numbered = re.fullmatch(r"column ([1-9]\d*)", name)
        where = {"place": int(numbered[1])} if numbered else {"heading": name}
        columns.append({**where, "words": words[name]})
    intake["table"] = {"columns": columns, "gaps": "skip"}


def _from_format_1(saved: dict[str, Any], arrays: dict[str, Array]) -> None:
    settings, origin, review = saved["settings"], saved["origin"], saved["review"]
    pictures, epochs = saved["intake"]["pictures"], saved["figures"]["epochs"]
    settings["cards"] |= CARDS_OF_FORMAT_1
    settings["framing_given"] = pictures and not origin["rendered"]
    if not pictures and settings["retina"]["signals"] == "scaled":
        settings["retina"]["signals"] = "one_factor"

    if pictures and origin["fingerprint"]:
        shown, in_this_epoch, *_ = arrays["tally"].item()
        cards = (shown - in_this_epoch) // epochs if epochs and origin["repeatable"] else 0
        origin["fingerprint"] = f"{_COUNTED}{cards}"

    # It called all test cards unseen, without comparing them with the training cards.
    if origin["test"] or not origin["rendered"]:
        origin["tested_on"] = "training" if origin["test"] == (origin["data"] or "") else "test"
    if review:
        review["cards"] = origin.get("tested_on", "unseen") if review.pop("unseen") else "training"
    # Its console dealt test cards to be taught, and noted only that the run was not repeatable.
    origin["other_decks"] = origin["rendered"] and not origin["repeatable"]

    # Its answers left out the drift that was owed.
    for name in {"clocks_us", "before_end.clocks_us"} & arrays.keys():
        clock_us, drifted_us = map(int, arrays[name])
        arrays[name] = np.append(arrays[name], str(clock_us - drifted_us))


def _from_format_2(saved: dict[str, Any], arrays: dict[str, Array]) -> None:
    # Its origin also held what had been done to the machine, in no order.
    origin = saved["origin"]
    origin["grouped"] = False
    saved["past"] = past = []
    if model := origin.pop("imported", None):
        past.append({"kind": "imported", "model": model})
    if origin.pop("other_decks", False):
        past.append({"kind": "other cards"})
    if not origin.pop("repeatable"):
        past.append({"kind": "set by hand"})
    if idle_us := origin.pop("idle_us", 0):
        past.append({"kind": "stood", "from_us": 0, "to_us": idle_us})
    past += [{"kind": "remark", "text": text} for text in origin.pop("interventions", [])]
    rule, processes = origin.pop("own_code", (None, []))
    past.append({"kind": "trained", "own_rule": rule, "processes": processes})
    if origin.pop("measured"):
        past.append({"kind": "measured"})

    intake, retina = saved["intake"], saved["settings"]["retina"]
    upgrade_intake(intake)
    if not intake["pictures"] and retina["signals"] == "scaled":
        retina["signals"] = "clipped"

    # It did not count what the motors did.
    for name in {"shafts", "before_end.shafts"} & arrays.keys():
        arrays[name.replace("shafts", "wear")] = np.full(arrays[name].shape, np.nan)
        arrays[name.replace("shafts", "late_wear")] = np.zeros(arrays[name].shape)
        arrays[name.replace("shafts", "motors")] = np.zeros(1, MOTORS)
    corrected = [(epoch, time_us) for time_us, epoch, _, made, *_ in arrays["curve"] if made]
    arrays["last_corrected"] = np.array(max(corrected, default=(0, 0)))

    if (origin["fingerprint"] or "").startswith(_COUNTED):
        origin["card_count"] = int(origin.pop("fingerprint").removeprefix(_COUNTED))
    # It kept only a sentence on the choice, which may have been made for an earlier framing.
    framing, sentence = saved["settings"]["optics"]["framing"], origin.pop("framing_choice", None)
    if sentence and sentence.startswith(f"The framing is {framing},"):
        origin["framing_choice"] = {"framing": framing, "scores": {}, "sentence": sentence}
