"""`crisisops eval`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import rich
import typer

from crisisops_lite.core.episode_file import episode_line
from crisisops_lite.core.errors import InputError
from crisisops_lite.core.seeds import HELD_OUT, describe_seeds
from crisisops_lite.drawing.terminal import plain, table

from .options import Holes, Json, Players, RuleName, Task, echo_rows, make_env, names


def evaluate(
    task: Task,
    players: Players = None,
    episodes: Annotated[int, typer.Option(help="For each player, on the same seeds.")] = 500,
    first_seed: Annotated[int, typer.Option(help="The default is held out.")] = HELD_OUT.start,
    holes: Holes = None,
    rule: RuleName = None,
    noise: Annotated[float, typer.Option(help="The chance that a move is a random one.")] = 0.0,
    difference: Annotated[float, typer.Option(help="A gap in score to plan for.")] = 0.05,
    references: Annotated[
        bool | None,
        typer.Option(help="Floor, ceiling and A/A rows.", show_default="but in JSON of --players"),
    ] = None,
    save: Annotated[Path | None, typer.Option(help="A new file for the episodes.")] = None,
    as_json: Json = False,
) -> None:
    """Print the scoreboard: score beside reward, with 95% intervals."""
    world, env = make_env(task, rule, holes)
    if save and save.exists():
        raise InputError(f"{save} exists already. Choose another file, or remove it.")

    from crisisops_lite.measure.scoreboards import scoreboard

    with ExitStack() as stack:
        files: list[Any] = []

        def keep(episode: Any) -> None:
            if save:
                if not files:  # Not sooner, or a misspelt player would leave an empty file.
                    save.parent.mkdir(parents=True, exist_ok=True)
                    files.append(stack.enter_context(save.open("x", 1, encoding="utf-8")))
                files[0].write(episode_line(episode))

        board = scoreboard(
            world,
            names(players) or None,
            episodes=episodes,
            first_seed=first_seed,
            rule=env.rule,
            holes=env.holes,
            noise=noise,
            references=True if references is None and not as_json else references,
            difference=difference,
            on_episode=keep,
        )
    if as_json:
        echo_rows(board)
        return
    opened = f"with {', '.join(env.holes)}" if env.holes else "sealed"
    seeds = describe_seeds(range(first_seed, first_seed + episodes))
    rich.print(plain(f"{world.name}, {opened}, {seeds}\n", "bold"))
    _print_board(board, env.rule.name, difference)


def _print_board(board: Any, rule: str, difference: float) -> None:
    from crisisops_lite.measure.intervals import Estimate

    def label(row: Any) -> str:
        return str(row["player"]) + (f" ({row['role']})" if row["role"] != "player" else "")

    means = [
        (label(row), Estimate.of(row, "score"), Estimate.of(row, "reward"))
        for row in board.to_dict("records")
    ]
    rich.print(table(("player", "score (95% interval)", f"reward under {rule}"), means))
    gaps = [
        (
            label(row),
            row["versus"],
            Estimate.of(row, "difference"),
            f"{row['episodes_needed']:,.0f}",
        )
        for row in board.dropna(subset="episodes_needed").to_dict("records")
    ]
    if gaps:
        headings = ("player", "less", "paired gap in score", f"seeds to see {difference:g}")
        rich.print("", table(headings, gaps))
