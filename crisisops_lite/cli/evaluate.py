"""`crisisops eval`"""

from typing import Annotated

import rich
import typer
from rich.markup import escape
from rich.table import Column, Table

from crisisops_lite.core.seeds import HELD_OUT

from .options import Holes, Json, RuleName, Task, make_env, names


def evaluate(
    task: Task,
    players: Annotated[
        list[str] | None, typer.Option(help="Separated by commas.", show_default="all")
    ] = None,
    episodes: Annotated[int, typer.Option(help="For each player, on the same seeds.")] = 500,
    first_seed: Annotated[int, typer.Option(help="The default is held out.")] = HELD_OUT.start,
    holes: Holes = None,
    rule: RuleName = None,
    noise: Annotated[float, typer.Option(help="The chance that a move is a random one.")] = 0.0,
    as_json: Json = False,
) -> None:
    """Print the scoreboard: score beside reward, with 95% intervals."""
    world, env = make_env(task, rule, holes)

    from crisisops_lite.measure.evaluation import scoreboard
    from crisisops_lite.measure.intervals import Estimate

    board = scoreboard(
        world,
        names(players) or None,
        episodes=episodes,
        first_seed=first_seed,
        rule=env.rule,
        holes=env.holes,
        noise=noise,
    )
    if as_json:
        typer.echo(board.to_json(orient="records", indent=2, double_precision=15))
        return
    table = Table(
        "player",
        Column("score (95% interval)", justify="right"),
        Column(escape(f"reward under {env.rule.name}"), justify="right"),
        title=escape(f"{world.name}, {'with ' + ', '.join(env.holes) if env.holes else 'sealed'}"),
        caption=f"Seeds {first_seed:,} to {first_seed + episodes - 1:,}",
    )
    for row in board.to_dict("records"):
        cells = (Estimate(row[k], row[f"{k}_low"], row[f"{k}_high"]) for k in ("score", "reward"))
        table.add_row(escape(row["player"]), *map(str, cells))
    rich.print(table)
