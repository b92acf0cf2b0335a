"""`crisisops course`"""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from crisisops_lite.core.errors import UnsupportedError


def course(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("my-course"),
    launch: Annotated[bool, typer.Option(help="Open JupyterLab afterwards.")] = True,
) -> None:
    """Put the course in DIR, never over your own work, and open JupyterLab."""
    from crisisops_lite.course.handout import FIRST_NOTEBOOK, hand_out

    folder = folder.expanduser()
    added, kept = hand_out(folder)
    typer.echo(
        f"The course is in {folder}: {len(added)} files added, {len(kept)} left as they are."
    )
    if not launch:
        return
    if find_spec("jupyterlab") is None:
        raise UnsupportedError("JupyterLab is not installed: pip install jupyterlab")
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder.resolve()}"]
    command.append(f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # As in a container, where there is no other user.
    if os.name == "posix":
        os.execv(sys.executable, command)  # So that Ctrl-C and kill reach JupyterLab itself.
    raise typer.Exit(subprocess.call(command))
