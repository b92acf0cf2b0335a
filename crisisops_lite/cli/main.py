"""The commands, and how their errors reach the terminal.

Each command imports what it needs when it runs, so that `--help` does not wait for openenv.
"""

import sys

import typer

from crisisops_lite.core.errors import CrisisOpsError

from .audit import audit
from .bench import bench
from .course import course
from .evaluate import evaluate
from .serve import serve
from .train import train

app = typer.Typer(
    help="A course and lab on building RL environments for language models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(course)
app.command("eval")(evaluate)
app.command()(audit)
app.command()(train)
app.command()(serve)
app.command()(bench)


def main() -> None:
    try:
        app(prog_name="crisisops")
    except (CrisisOpsError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
