"""Finding, in a later table, the labels and the inputs that a run was trained on."""

from mark1.cards.schema import InputColumn, Schema
from mark1.cards.tables.columns import Column, Table
from mark1.cards.tables.labels import label_names, labelled
from mark1.cards.tables.roles import as_typed, is_aside, likely_label, why_left_out
from mark1.errors import InputError
from mark1.text import counted, some

Inputs = dict[Column, InputColumn]
"""A table's columns in the order of the photocells, and how each is read."""


def match_label(table: Table, schema: Schema, labels: tuple[str, ...]) -> Column:
    """The column that has the run's labels, which a few rows are enough to tell."""
    inputs = _by_name(table, schema)
    others = [column for column in table.columns if column not in inputs]
    if not others:
        raise InputError(f"{table.path} has no column of labels. Add one, or use `classify`.")
    fitting = []
    for column in others:
        if column.words or column.heading or column in (others[0], others[-1]):
            found = set(label_names(column, labelled(column, labels), labels).values())
            if found and found <= set(labels):
                fitting.append(column)
    named = [c for c in others if as_typed(c) == schema.label and (c.heading or c in fitting)]
    fitting = named or [column for column in fitting if not is_aside(column)] or fitting or others
    return fitting[0] if len(fitting) == 1 else likely_label(others)


def match_inputs(
    table: Table, schema: Schema, labels: tuple[str, ...], label: Column | None
) -> Inputs:
    """The run's inputs by name, or else the columns that are left, in their order."""
    if inputs := _by_name(table, schema):
        return inputs
    columns, wanted = table.columns, schema.columns
    if len(columns) > len(wanted):
        # A few rows cannot show that a column of words is of no use.
        worded = any(column.words for column in wanted)
        useful = [c for c in columns if (worded and c.words) or not why_left_out(c)]
        if len(useful) > len(wanted) or any(c.words.keys() & set(labels) for c in columns):
            label = label or match_label(table, schema, labels)
        columns = [column for column in columns if column is not label]
        if len(columns) > len(wanted):
            columns = [column for column in useful if column is not label]
    if len(columns) != len(wanted):
        raise InputError(
            f"{table.path} has {counted(len(columns), 'column')} of inputs, and the machine was "
            f"trained on {len(wanted):,}. Give it the same columns."
        )
    return dict(zip(columns, wanted, strict=True))


def _by_name(table: Table, schema: Schema) -> Inputs:
    """The run's inputs, if their headings or their places tell."""
    places = {column.place - 1: column for column in schema.columns if column.place}
    if len(places) == len(schema.columns):
        if table.width == max(places) and (skipped := set(range(table.width)) - set(places)):
            label = max(skipped)  # which this table lacks
            places = {at - 1 if at > label else at: how for at, how in places.items()}
        fits = max(places) < table.width
        return {table.all[at]: how for at, how in places.items()} if fits else {}
    if not (table.header and schema.names):
        return {}
    wanted, headed = [], {column.heading: column for column in table.columns}
    for how in schema.columns:
        # A table may have a column for each word already, under such headings as `hat = red`.
        split = how.words and headed.keys() >= set(how.inputs)
        wanted += [InputColumn(heading=name) for name in how.inputs] if split else [how]
    found = {how: table.find(how.heading or str(how.place), not how.heading) for how in wanted}
    if missing := [how.heading or how.place for how, column in found.items() if not column]:
        raise InputError(
            f"{table.path} lacks columns that the machine was trained on: {some(missing)}. "
            f"It has {some(table.header)}."
        )
    return {column: how for how, column in found.items() if column}
