"""Templates to HTML. Every value is escaped, so text from a player stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from . import palette

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["palette"] = palette
_templates.filters["words"] = lambda name: name.replace("_", " ")
_templates.filters["fixed"] = lambda x, digits=2: f"{x:z.{digits}f}".replace("-", "−")
_templates.filters["signed"] = lambda x, digits=2: f"{x:+z.{digits}f}".replace("-", "−")
_templates.filters["percent"] = lambda share: f"{share:z.0%}".replace("-", "−")


def render(template: str, **values: Any) -> str:
    """A fragment that carries its own styles. `template` is a path within this package."""
    style = _templates.get_template("drawing/style.css").render()
    body = _templates.get_template(template).render(**values)
    return f'<div class="co"><style>{style}</style>{body}</div>'


def render_page(template: str, **values: Any) -> str:
    """A whole document."""
    return _templates.get_template(template).render(**values)


class Picture:
    """HTML in a notebook, and plain text everywhere else."""

    def __init__(self, html: str, text: str) -> None:
        self._html, self._text = html, text

    def _repr_html_(self) -> str:
        return self._html

    def __repr__(self) -> str:
        return self._text
