import pytest

from mark1.report import tolerance_page
from mark1.studies.sweeps import sweep


@pytest.fixture
def no_page(monkeypatch):
    """Plots take longer than these small studies."""
    monkeypatch.setattr(sweep, "sweep_files", lambda sweep: ())
    monkeypatch.setattr(tolerance_page, "tolerance_files", lambda study: ())
