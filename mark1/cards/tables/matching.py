"""Finding, in a later table, the labels and the inputs that a run was trained on."""

import re

from mark1.cards.deck import DeckForm
from mark1.cards.tables.columns import Column, Table
from mark1.cards.tables.inputs import Inputs, sources
from mark1.cards.tables.labels import has_only
from mark1.cards.tables.roles import is_aside, likely_label, why_left_out
from mark1.errors import InputError
from mark1.text import counted, some


def match_label(table: Table, like: DeckForm) -> Column:
    """The column that has the run's labels, which a few rows are enough to tell."""
    inputs = set(_by_name(table, like))
    others = [column for column in table.columns if column not in inputs]
    if not others:
        raise InputError(f"{table.path} has no column of labels. Add one, or use `classify`.")
    likely = [c for c in others if c.texts or c.heading or c in (others[0], others[-1])]
    fitting = [column for column in likely if has_only(column, like.labels)]
    fitting = [column for column in fitting if not is_aside(column)] or fitting or others
    return fitting[0] if len(fitting) == 1 else likely_label(table, others)


def match_inputs(table: Table, like: DeckForm, label: Column | None) -> Inputs:
    """The run's inputs by name, or else the columns that are left, in their order."""
    known = sources(like.columns or (), table.sheet.header or ())
    words = list(known.values()) or [[]] * like.features
    columns = _by_name(table, like) or table.columns
    if len(columns) > len(words):
        # A few rows cannot show that a column of words is of no use.
        useful = [c for c in columns if (any(words) and c.words) or not why_left_out(c, table)]
        shown = any(column.words and has_only(column, like.labels) for column in columns)
        if not label and (shown or len(useful) > len(words)):
            label = match_label(table, like)
        columns = [column for column in columns if column is not label]
        if len(columns) > len(words):
            columns = [column for column in useful if column is not label]
    if len(columns) != len(words):
        raise InputError(
            f"{table.path} has {counted(len(columns), 'column')} of inputs, and the machine was "
            f"trained on {len(words):,}. Give it the same columns."
        )
    return dict(zip(columns, words, strict=True))


def _by_name(table: Table, like: DeckForm) -> list[Column]:
    """The run's inputs, if their names tell. One that had no heading is named as `column 3`."""
    sheet, names = table.sheet, list(sources(like.columns or (), table.sheet.header or ()))
    named = {column.name: column.index for column in table.all}
    numbered = all(re.fullmatch(r"column \d+", name) for name in names)
    if names and numbered and not set(names) <= set(sheet.header or ()):
        places = [int(name.split()[1]) - 1 for name in names]
        if sheet.width == places[-1] and (skipped := set(range(sheet.width)) - set(places)):
            places = [place - (place > max(skipped)) for place in places]  # it has no labels
        return [table.all[place] for place in places] if places[-1] < sheet.width else []
    if not sheet.header:
        return []
    found = {name: named.get(name, sheet.find(name, by_number=False)) for name in names}
    if missing := [name for name, place in found.items() if place is None]:
        raise InputError(
            f"{table.path} lacks columns that the machine was trained on: {some(missing)}. "
            f"It has {some(sheet.header)}."
        )
    return [table.all[place] for place in found.values() if place is not None]
