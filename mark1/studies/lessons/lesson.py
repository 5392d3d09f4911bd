"""A lesson that has been run."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mark1.output_folders import write_files
from mark1.studies.lessons.topics import Topic

if TYPE_CHECKING:
    from mark1.studies.lessons.findings import Findings


@dataclass(frozen=True, repr=False)
class Lesson:
    name: str
    topic: Topic
    seed: int
    settings: dict[str, Any]
    """Those that were not as the lesson usually has them."""
    measured: dict[str, Any]
    findings: "Findings"

    @property
    def held(self) -> bool:
        """Whether every prediction held."""
        return all(check.held for check in self.findings.checks)

    @property
    def figures(self) -> dict[str, Any]:
        """The lesson's own figures, its predictions and its observations, ready for JSON."""
        return {
            "lesson": self.name,
            "seed": self.seed,
            "settings": self.settings,
            **_plain(self.measured),
            "checks": [_plain(check._asdict()) for check in self.findings.checks],
            "observations": [seen for seen in self.findings.observations if seen],
            "held": self.held,
        }

    def page(self) -> str:
        """One HTML file that works offline."""
        from mark1.studies.lessons.findings import lesson_page

        return lesson_page(
            self.findings,
            name=self.name,
            title=self.topic.title,
            question=self.topic.question,
            seed=self.seed,
            changes=self.settings,
            changes_in_words=[self._in_words(key, value) for key, value in self.settings.items()],
        )

    def write(self, folder: Path) -> None:
        """Write lesson.html, and beside it each plot as PNG and SVG."""
        (folder / "lesson.html").write_text(self.page(), encoding="utf-8")
        for plot in self.findings.plots:
            write_files(folder, plot.files())

    def _in_words(self, key: str, value: Any) -> str:
        from mark1.config import as_typed

        for control in self.topic.controls:
            if control.key == key and value in control.values:
                return f"{control.label.lower()}: {control.names[control.values.index(value)]}"
        return f"{key} = {as_typed(value)}"

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{escape(self.page())}" width="100%" height="700"></iframe>'

    def __repr__(self) -> str:
        checks = self.findings.checks
        held = sum(bool(check.held) for check in checks)
        return f"<Lesson {self.name}: {held} of {len(checks)} predictions held>"


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's own."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
