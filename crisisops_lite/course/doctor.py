"""Trying each thing that the lessons rely on, and saying how to mend it."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module, metadata
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal, NamedTuple
from urllib.request import getproxies, proxy_bypass

from crisisops_lite.core.errors import CrisisOpsError
from crisisops_lite.core.play import play
from crisisops_lite.remote.client import connect

LEAST_FREE_BYTES = 500 * 2**20
_REINSTALL = 'In the course\'s folder, run: pip install -c requirements.txt -e ".[lab]"'


class Check(NamedTuple):
    name: str
    probe: Callable[[], object]
    mend: str
    if_failed: Literal["problem", "note"] = "problem"


class Result(NamedTuple):
    name: str
    status: Literal["ok", "problem", "note"]
    detail: str = ""
    mend: str = ""


def examine(checks: Sequence[Check]) -> Iterator[Result]:
    for check in checks:
        try:
            check.probe()
        except Exception as error:  # Whatever it is, the learner needs to see it beside its name.
            kind = "" if isinstance(error, CrisisOpsError) else f"{type(error).__name__}: "
            yield Result(check.name, check.if_failed, f"{kind}{error}", check.mend)
        else:
            yield Result(check.name, "ok")


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise CrisisOpsError(problem)


def _engine() -> None:
    play("single_zone_response", "commander", seed=0).replay()


def _plots() -> None:
    import_module("crisisops_lite.plots.figure").Plot().png()


def _panels() -> None:
    import_module("crisisops_lite.panels").PlayPanel()


def _one_openenv() -> None:
    names = {found.name.replace("_", "-") for found in metadata.distributions()}
    _require(not {"openenv", "openenv-core"} <= names, "openenv and openenv-core are both here.")


def _server() -> None:
    from crisisops_lite.remote import serving, session_app

    with serving(session_app("single_zone_response")) as url, connect(url) as env:
        env.reset(seed=0)


def _no_proxy() -> None:
    is_proxied = {"http", "all"} & set(getproxies()) and not proxy_bypass("127.0.0.1")
    _require(not is_proxied, "Calls to this machine's own servers would be sent to a proxy.")


def _folder() -> None:
    with TemporaryFile(dir="."):
        free = shutil.disk_usage(".").free
    _require(free > LEAST_FREE_BYTES, f"Only {free // 2**20} MiB are free.")


def _lab() -> None:
    import_module("jupyterlab")
    places = import_module("jupyter_core.paths").jupyter_path("labextensions")
    manager = "@jupyter-widgets/jupyterlab-manager"
    _require(any(Path(place, manager).is_dir() for place in places), "It cannot draw widgets.")


def _kernel() -> None:
    program = import_module("jupyter_client.kernelspec").get_kernel_spec("python3").argv[0]
    is_ours = not os.path.isabs(program) or Path(program).parent == Path(sys.executable).parent
    _require(is_ours, f"Notebooks would run on another Python, {program}.")


def _training() -> None:
    _require(import_module("trl").GRPOTrainer, "TRL has no GRPOTrainer.")


IN_A_NOTEBOOK = (
    Check("The engine plays an episode", _engine, _REINSTALL),
    Check("Plots can be drawn", _plots, _REINSTALL),
    Check("Panels can be built", _panels, _REINSTALL),
    Check(
        "There is one OpenEnv",
        _one_openenv,
        "Run: pip uninstall -y openenv openenv-core && pip install openenv-core",
    ),
    Check(
        "An OpenEnv server starts and answers",
        _server,
        f"Let Python listen on 127.0.0.1 in your firewall. If a module is missing: {_REINSTALL}",
    ),
    Check("No proxy is in the way", _no_proxy, "Set NO_PROXY=127.0.0.1,localhost and start again."),
    Check(
        "Progress can be saved here", _folder, "Work in a folder of your own, with 500 MiB free."
    ),
)
ON_A_LAPTOP = (
    *IN_A_NOTEBOOK,
    Check("JupyterLab has its widgets", _lab, "Run: pip install jupyterlab jupyterlab_widgets"),
    Check(
        "Notebooks run on this Python",
        _kernel,
        "Run: jupyter kernelspec remove python3 && python -m ipykernel install --sys-prefix",
    ),
    Check(
        "Lesson 8 can train live",
        _training,
        'It will show a recorded run. To train, run: pip install -c requirements.txt -e ".[train]"',
        "note",
    ),
)
