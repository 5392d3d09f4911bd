"""HTML pages: each is one file that works offline."""

import base64
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mark1.config import as_typed


def render(template: str, **values: Any) -> str:
    """Fill a template of `templates/`. Every value is escaped."""
    page = _environment().get_template(template).render(values)
    return page.encode(errors="replace").decode()  # a file's name may not be valid Unicode


def _data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("mark1.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"data_url": _data_url, "as_typed": as_typed, "percent": "{:.1%}".format}
    return environment
