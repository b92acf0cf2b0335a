"""Options that several commands share."""

from typing import Annotated

import typer

Task = Annotated[str, typer.Argument(help="A task, such as multi_zone_triage or hangman.")]
RuleName = Annotated[
    str | None, typer.Option("--rule", help="The reward rule.", show_default="progress")
]
Holes = Annotated[
    list[str] | None, typer.Option("--holes", help="Holes to open, separated by commas.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]


def names(values: list[str] | None) -> list[str]:
    """`--holes a,b`, `--holes "a, b"` and `--holes a --holes b` all say the same."""
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]
