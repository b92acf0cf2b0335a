"""`crisisops card`"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import rich
import typer

from crisisops_lite.core.files import replacing

from .options import Holes, Json, Players, RuleName, Task, Workers, make_env, names


def card(
    task: Task = "multi_zone_triage",
    rule: RuleName = None,
    holes: Holes = None,
    players: Players = None,
    seeds: Annotated[int, typer.Option(help="Training runs of the learner.")] = 3,
    workers: Workers = None,
    out: Annotated[Path | None, typer.Option(help="A folder for card.html and card.csv.")] = None,
    as_json: Json = False,
) -> None:
    """A rule's report card. Exit 0: good or doubtful. 1: bad. 2: could not run."""
    with redirect_stdout(sys.stderr):  # What a user's rule prints must not end up in the JSON.
        world, env = make_env(task, rule, holes)

        from crisisops_lite.experiments import report_card
        from crisisops_lite.measure import write_csv

        if out:
            out.mkdir(parents=True, exist_ok=True)  # A bad path should fail before the work.
        seated = names(players) or None
        report = report_card(
            env.rule, world, players=seated, holes=env.holes, seeds=seeds, workers=workers
        )
    if out:
        write_csv(report.table(), out / "card.csv")
        with replacing(out / "card.html") as page:
            page.write(f'<!doctype html><meta charset="utf-8">{report._repr_html_()}')
    if as_json:
        typer.echo(json.dumps(report.to_json(), indent=2))
    else:
        rich.print(report)
    raise typer.Exit(int(report.verdict == "bad"))
