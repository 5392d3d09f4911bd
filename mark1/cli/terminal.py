"""Printing. Results go to stdout, progress and messages to stderr, and text stays text."""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO, cast

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_MOST_COLUMNS = 12


class _Stderr:
    """The terminal may have been closed, and that must not end the work before it is saved."""

    def __init__(self) -> None:
        self._stream = sys.stderr

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)
            self._stream.flush()

    def flush(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def harmless(text: object) -> str:
    """Text with the characters that steer a terminal spelt out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object = "") -> None:
    print(harmless(text))


def tell(text: object) -> None:
    print(harmless(text), file=_Stderr())


def at_a_terminal() -> bool:
    """Whether a person can see a question and answer it."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def choose(question: str, choices: Sequence[str]) -> str | None:
    """Ask until one of the choices is typed. None if the input ends first."""
    tell(question)
    for choice in choices:
        tell(f"  {choice}")
    known = {choice.casefold(): choice for choice in choices}
    while True:
        print("Type one of these: ", end="", file=_Stderr())
        try:
            answer = input().strip()
        except EOFError:
            tell("")
            return None
        except KeyboardInterrupt:
            tell("")
            sys.exit(130)
        if answer.casefold() in known:
            return answer if answer in choices else known[answer.casefold()]


def say_json(document: Any) -> None:
    print(json.dumps(document))


def say_table(header: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns hold words, and the rest numbers."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place, name in enumerate(header):
        justify: Any = "left" if place < left else "right"
        table.add_column(Text(harmless(name)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(harmless(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress(doing: str, total: int | None, done: int = 0) -> Iterator[Callable[..., None]]:
    """A progress bar, which appears once its total is known.

    Yields a function that takes the count so far, a remark, and the total if that is news.
    """
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    remark = TextColumn("{task.fields[remark]}", markup=False)
    columns = TextColumn(doing), BarColumn(30), MofNCompleteColumn(), remark
    bar = Progress(*columns, console=Console(file=cast(TextIO, _Stderr())), redirect_stdout=False)
    task = bar.add_task("", total=total, completed=done, remark="")

    def show(count: int, remark: str, total: int | None = None) -> None:
        bar.update(task, completed=count, remark=remark, total=total)
        bar.start()

    try:
        if total is not None:
            bar.start()
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def say_confusion(
    labels: Sequence[str], confusion: Sequence[Sequence[int]], unanswered: Sequence[int]
) -> None:
    """True class by answer. With many classes, each one's commonest wrong answer instead."""
    from mark1.report.tables import confusion_table, never_found

    header, table = confusion_table(labels, confusion, unanswered)
    if len(labels) <= _MOST_COLUMNS:
        say_table(header, table)
    else:
        rows = []
        for own, (label, *row) in enumerate(table):
            most, other = max((count, n) for n, count in enumerate(row) if n != own)
            taken_for = header[1 + other] if most else ""
            rows.append([label, taken_for, row[own], sum(row) - row[own]])
        say_table(["card", "mostly taken for", "right", "wrong"], rows, left=2)
    if sentence := never_found(labels, confusion, unanswered):
        say(sentence)
