"""`crisisops export`"""

from pathlib import Path
from typing import Annotated

import typer

from .options import Holes, RuleName, names


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    task: Annotated[str, typer.Option(help="The task to start on.")] = "single_zone_response",
    rule: RuleName = None,
    holes: Holes = None,
) -> None:
    """Write the server as a folder for Docker or a Hugging Face Space."""
    from crisisops_lite.course.export import export as write

    write(folder.expanduser(), task, rule, names(holes))
    typer.echo(f"The server is in {folder}. Its README.md says how to run it.")
