"""`crisisops train`"""

from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from crisisops_lite.core.errors import look_up
from crisisops_lite.core.files import file_name

from .options import Holes, RuleName, Task, make_env


def train(
    task: Task,
    learner: Annotated[str, typer.Option(help="linear: GRPO in NumPy.")] = "linear",
    rule: RuleName = None,
    holes: Holes = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the whole run.")] = 0,
    updates: Annotated[int | None, typer.Option(min=1, show_default="80")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder.", show_default="runs/TASK-RULE-SEED")
    ] = None,
) -> None:
    """Train a learner, and write metrics.jsonl and result.json."""
    world, env = make_env(task, rule, holes)

    from crisisops_lite.learn import linear, run

    trainer = look_up("learner", learner, {"linear": run.train})
    folder = run.require_unused(out or Path("runs", file_name(world.name, env.rule.name, seed)))
    folder.mkdir(parents=True, exist_ok=True)  # A bad path should fail before the training.
    updates = updates or linear.UPDATES
    with tqdm(total=updates, unit="update", leave=False, disable=None) as bar:
        result = trainer(
            world,
            rule=env.rule,
            holes=env.holes,
            seed=seed,
            updates=updates,
            on_update=lambda metrics: bar.update(),
        )
    result.save(folder)
    typer.echo(f"{result}\nSaved in {folder}")
