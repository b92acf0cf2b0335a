"""Reading the notebooks: where they are, their solutions, and their hover texts."""

import re
from copy import deepcopy
from html import escape
from pathlib import Path
from typing import Any

import nbformat

from crisisops_lite.course.pages import definitions

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("labs/*.ipynb")])


def read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)


def has_tag(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def solved(notebook: Any) -> Any:
    """A copy in which each exercise holds the solution that is folded under it."""
    notebook = deepcopy(notebook)
    for cell, below in zip(notebook.cells, notebook.cells[1:], strict=False):
        if has_tag(cell, "exercise"):
            (solution,) = re.findall(
                r"Solution</summary>\s+```python\n(.*?)```", below.source, re.S
            )
            checking = cell.source.rpartition("\n\n\n")[2]
            cell.source = f"{solution}\n\n{checking}"
    return notebook


def with_definitions(markdown: str) -> str:
    """Fill in each `<abbr data-term="seed">` from the glossary."""
    terms = definitions()
    return re.sub(
        r'<abbr [^>]*?data-term="([^"]+)"[^>]*>',
        lambda found: f'<abbr title="{escape(terms[found[1]])}" data-term="{found[1]}">',
        markdown,
    )
