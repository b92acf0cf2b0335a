"""Options that several commands share."""

from typing import Annotated, Any

import typer

from crisisops_lite.core.env import Env
from crisisops_lite.core.loading import is_reference, load
from crisisops_lite.core.registry import RuleLike, get_world, make
from crisisops_lite.core.world import AnyWorld, World

Task = Annotated[str, typer.Argument(help="A task such as multi_zone_triage, or file.py:World.")]
RuleName = Annotated[
    str | None,
    typer.Option("--rule", help="A reward rule, or file.py:name.", show_default="progress"),
]
Holes = Annotated[
    list[str] | None, typer.Option("--holes", help="Holes to open, separated by commas.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]


def names(values: list[str] | None) -> list[str]:
    """`--holes a,b`, `--holes "a, b"` and `--holes a --holes b` all say the same."""
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]


def make_env(task: str, rule: str | None, holes: list[str] | None) -> tuple[AnyWorld, Env]:
    """The sealed world, and an environment with the options applied. Either may be in a file."""
    named: Any = load(task) if is_reference(task) else task
    world = get_world(named() if World in getattr(named, "__mro__", ()) else named)
    return world, make(world, rule=own_rule(rule), holes=names(holes))


def own_rule(rule: str | None) -> RuleLike:
    return load(rule) if rule and is_reference(rule) else rule
