"""Options that several commands share."""

from typing import Annotated, Any

import typer

from crisisops_lite.core.env import Env
from crisisops_lite.core.registry import get_world, make
from crisisops_lite.core.world import AnyWorld

Task = Annotated[str, typer.Argument(help="A name, a scenario.yaml, or file.py:World.")]
RuleName = Annotated[
    str | None,
    typer.Option("--rule", help="A reward rule, or file.py:name.", show_default="progress"),
]
Holes = Annotated[
    list[str] | None, typer.Option("--holes", help="Holes to open, separated by commas.")
]
Players = Annotated[list[str] | None, typer.Option(help="Separated by commas.", show_default="all")]
Workers = Annotated[int | None, typer.Option(help="Processes.", show_default="all cores")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]


def names(values: list[str] | None) -> list[str]:
    """`--holes a,b`, `--holes "a, b"` and `--holes a --holes b` all say the same."""
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]


def make_env(task: str, rule: str | None, holes: list[str] | None) -> tuple[AnyWorld, Env]:
    """The sealed world, and an environment with the options applied."""
    world = get_world(task)
    return world, make(world, rule=rule, holes=names(holes))


def echo_rows(frame: Any) -> None:
    typer.echo(frame.to_json(orient="records", indent=2, double_precision=15))
