"""The study's pages."""

from pathlib import Path
from typing import Any

from ...training.reports.templating import templates_in

_HERE = Path(__file__).parent
_PAGES = templates_in(_HERE / "templates", _HERE.parent / "static")


def render(template: str, **fields: Any) -> str:
    return _PAGES.get_template(f"{template}.html").render(fields)
