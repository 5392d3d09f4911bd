"""What is said about a sweep: its summary, its table and its page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mark1.report.tables import as_csv

_ROWS_ON_PAGE = 300


@dataclass(frozen=True)
class SweepData:
    table: Sequence[Mapping[str, Any]]
    """A row for each run and wait."""
    varied: Sequence[str]
    waits: bool
    preset: str
    changes: Mapping[str, str]
    runs: int
    seeds: int
    errors: Sequence[str]
    training_cards: int
    """0 if given weights were tested."""
    test_cards: int
    held_out: bool
    accuracy_on: str

    @property
    def figures(self) -> dict[str, str]:
        """The figures that are worth showing, and their names."""
        names = {"accuracy": f"{self.accuracy_on} accuracy, %"}
        training = {"corrections": "corrections", "machine_hours": "machine hours"}
        return names | (training if self.training_cards else {})

    def axes(self, figure: str) -> list[str]:
        return [*self.varied, *["after"] * (self.waits and figure == "accuracy")]

    def observations(self, figure: str) -> list[dict[str, Any]]:
        """The finished runs: once for each wait if the figure depends on it, and otherwise once."""
        first_wait = self.table[0]["after"]
        return [
            {**row, "machine_hours": row["machine_seconds"] / 3600}
            for row in self.table
            if row["error"] is None and (figure == "accuracy" or row["after"] == first_wait)
        ]


def summary(sweep: SweepData) -> tuple[list[str], list[list[str]]]:
    """A header, and for each combination the mean and standard deviation over the seeds."""
    axes = sweep.axes("accuracy")
    groups: dict[tuple[str, ...], list[list[float]]] = {}
    for row in sweep.observations("accuracy"):
        figures = [100 * row["accuracy"], row["corrections"], row["machine_hours"]]
        groups.setdefault(tuple(row[axis] for axis in axes), []).append(figures)
    rows = []
    for values, by_seed in groups.items():
        cells = zip(np.mean(by_seed, axis=0), np.std(by_seed, axis=0), (1, 0, 2), strict=True)
        texts = [f"{mean:,.{d}f} ± {spread:,.{d}f}" for mean, spread, d in cells]
        rows.append([*values, *texts[: len(sweep.figures)]])
    return [*axes, *sweep.figures.values()], rows


def sweep_csv(sweep: SweepData) -> bytes:
    return as_csv(list(sweep.table[0]), (list(row.values()) for row in sweep.table))


def sweep_page(sweep: SweepData) -> dict[str, bytes]:
    """sweep.html, with each plot beside it as PNG and SVG."""
    from mark1.report.pages import render
    from mark1.report.sweep_plots import sweep_plots

    titles = {
        "accuracy": f"Accuracy on the {sweep.accuracy_on} cards",
        "corrections": "Corrections",
        "machine_hours": "Machine time in hours, by assumed timings",
    }
    sections = {
        titles[figure]: sweep_plots(seen, figure, name, sweep.axes(figure))
        for figure, name in sweep.figures.items()
        if (seen := sweep.observations(figure))
    }
    files: dict[str, bytes] = {}
    for plots in sections.values():
        for plot in plots:
            files |= plot.files()
    header, rows = summary(sweep)
    left_out = max(0, len(rows) - _ROWS_ON_PAGE)
    page = {
        "sections": sections,
        "header": header,
        "rows": rows[:_ROWS_ON_PAGE],
        "left_out": left_out,
    }
    return files | {"sweep.html": render("sweep.html", sweep=sweep, **page).encode()}
