"""`crisisops audit`"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import rich
import typer
from tqdm import tqdm

from crisisops_lite.core.errors import InputError
from crisisops_lite.core.loading import load
from crisisops_lite.drawing.terminal import printable

from .options import Holes, Json, RuleName, names


def audit(
    target: Annotated[str, typer.Argument(help="A task, a URL, or file.py:Class.")],
    actions: Annotated[
        Path | None, typer.Option(help="Example actions, as JSON or JSON Lines.")
    ] = None,
    reset: Annotated[
        list[str] | None, typer.Option(help="An argument for reset, as name=value. Repeatable.")
    ] = None,
    player: Annotated[str | None, typer.Option(help="A good player, as file.py:function.")] = None,
    rule: RuleName = None,
    holes: Holes = None,
    probes: Annotated[list[str] | None, typer.Option(help="Only these, by commas.")] = None,
    seed: Annotated[int, typer.Option(help="Fixes the whole audit.")] = 0,
    calls: Annotated[int, typer.Option(help="The budget of calls to the target.")] = 12_000,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for each call.")] = 10,
    as_json: Json = False,
) -> None:
    """Look for leaks and exploits. Exit 0: nothing found. 1: findings. 2: could not run."""
    from crisisops_lite.audit import audit as run

    # What the target prints must not end up in the JSON.
    with redirect_stdout(sys.stderr), tqdm(total=calls, leave=False, disable=None) as bar:

        def show(probe: str, spent: int) -> None:
            if not bar.disable:
                bar.set_description_str(probe, refresh=bar.desc != probe)
                bar.update(spent - bar.n)

        report = run(
            target,
            actions=actions or (),
            reset=_reset_arguments(reset or []),
            player=load(player) if player else None,
            rule=rule,
            holes=names(holes),
            probes=names(probes) or None,
            seed=seed,
            calls=calls,
            timeout=timeout,
            on_progress=show,
        )
    if as_json:
        typer.echo(json.dumps(report.to_json(), indent=2))
    elif report.findings or not report.error:
        rich.print(report)
    if report.error:
        typer.echo(f"Error: {printable(report.error)}", err=True)
    raise typer.Exit(report.exit_code)


def _reset_arguments(pairs: list[str]) -> dict[str, Any]:
    """A value is read as JSON if it can be, so that `size=3` is a number and `task=easy` a text."""
    arguments = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals or not name.strip().isidentifier():
            raise InputError(f"Write a reset argument as name=value, not {pair!r}.")
        try:
            arguments[name.strip()] = json.loads(text)
        except ValueError:
            arguments[name.strip()] = text
    return arguments
