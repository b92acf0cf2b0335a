"""The training runs that come with the course."""

from typing import Any

from crisisops_lite.core.errors import look_up
from crisisops_lite.learn.recipe import FOR_PRETRAINED, FOR_TINY, TINY
from crisisops_lite.learn.run import Run, load_run

from .handout import course_root


def recorded_run(name: str) -> Run:
    """Its log and its figures. The model itself is not kept."""
    folders = {path.name: path for path in sorted((course_root() / "data" / "runs").iterdir())}
    folders["lesson"] = folders["C"]  # So that lesson 8 can use it before it says which it is.
    return load_run(look_up("recorded run", name, folders))


def command_for(run: Run) -> str:
    """The command that makes a language model's run again."""
    usual = (FOR_TINY if run.learner == TINY else FOR_PRETRAINED).model_dump()
    options: dict[str, Any] = {"learner": run.learner, "rule": run.rule, "seed": run.seed}
    options |= {name: value for name, value in run.settings.items() if value != usual[name]}
    flags = (f"--{k.replace('_', '-')}" + f" {v}" * (v is not True) for k, v in options.items())
    return f"crisisops train {run.task} {' '.join(flags)}"
