"""The package as others meet it: on Colab's versions, from a wheel or git, and through conda."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import requires

import nbformat
import papermill
import pytest
from packaging.requirements import Requirement

from crisisops_lite.course.notebooks import read, solved
from crisisops_lite.course.source import Source
from tests.test_deployment import run
from tools.lessons import NOTEBOOKS, ROOT, shortened

pytestmark = pytest.mark.full
needs_micromamba = pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")

# Colab's package list of August 2026, on Python 3.13.
COLAB = {
    "ipywidgets": "7.7.1",
    "ipython": "7.34.0",
    "ipykernel": "6.17.1",
    "pandas": "2.2.3",
    "numpy": "2.1.3",
    "matplotlib": "3.10.*",
    "pydantic": "2.13.*",
}
COLAB_TORCH = "2.11.0"
LESSONS = [path for path in NOTEBOOKS if path.parent.name == "notebooks"]
NO_NETWORK = """
import sys

def only_this_machine(event, arguments):
    host = arguments[1][0] if event == "socket.connect" and type(arguments[1]) is tuple else None
    host = arguments[0] if event == "socket.getaddrinfo" else host
    if host not in (None, "127.0.0.1", "::1", "localhost"):
        open(__file__ + ".calls", "a").write(f"{host}\\n")
        raise OSError("This test has no network.")

sys.addaudithook(only_this_machine)
"""


@pytest.fixture
def checkout(tmp_path):
    """The working tree as a git repository of its own."""
    copy = tmp_path / "checkout"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for arguments in (("init",), ("add", "."), (*author, "commit", "-m", "A fork")):
        run("git", *arguments, cwd=copy)
    return copy


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs a notebook alone in an empty folder, solved, on the given Python."""
    monkeypatch.delenv("CI", raising=False)  # Some libraries stay off the network when it is set.
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    (spec := tmp_path / "jupyter/kernels/other").mkdir(parents=True)
    (guard := tmp_path / "guard").mkdir()
    (guard / "sitecustomize.py").write_text(NO_NETWORK)

    def execute(python, path, *, online=False, imports=None):
        paths = [*[guard] * (not online), *filter(None, [imports])]
        argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel = {"argv": argv, "env": {"PYTHONPATH": os.pathsep.join(map(str, paths))}}
        kernel |= {"display_name": "other", "language": "python"}
        (spec / "kernel.json").write_text(json.dumps(kernel))
        (folder := tmp_path / "alone" / path.stem).mkdir(parents=True)
        nbformat.write(solved(shortened(read(path), path.stem)), folder / path.name)
        ran = papermill.execute_notebook(
            folder / path.name, None, kernel_name="other", cwd=folder, progress_bar=False
        )
        shown = [
            o.get("data", {}).get("text/plain", "") for c in ran.cells for o in c.get("outputs", ())
        ]
        assert [text for text in shown if text.startswith("✕ Not yet")] == []
        assert not [text for text in shown if text.startswith("✓ The engine") and "✕" in text]
        assert [calls.read_text() for calls in guard.glob("*.calls")] == []

    return execute


def versions(python):
    listed = json.loads(run(python, "-m", "pip", "list", "--format=json"))
    return {row["name"].lower(): row["version"] for row in listed}


@needs_micromamba
@pytest.mark.timeout(1500)
def test_on_colabs_versions_a_lone_notebook_installs_a_wheel_and_every_lesson_runs(
    execute, tmp_path
):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, ROOT)
    conda = ("micromamba", "create", "-yq", "-p", tmp_path / "colab", "-c", "conda-forge")
    run(*conda, "--override-channels", "python=3.13", "pip")
    python = tmp_path / "colab/bin/python"
    run(python, "-m", "pip", "install", "--quiet", *(f"{k}=={v}" for k, v in COLAB.items()))
    before = versions(python)

    first = shutil.copy(LESSONS[0], tmp_path / "first.ipynb")
    Source.of(str(next(tmp_path.glob("*.whl")))).write_into(first, first)
    execute(python, first, online=True)
    after = versions(python)
    assert {name: after[name] for name in COLAB} == {name: before[name] for name in COLAB}

    run(python, "-m", "crisisops_lite", "course", "course", "--no-launch", cwd=tmp_path)
    assert (tmp_path / "course/data/scenarios/two_banks.yaml").exists()
    for path in NOTEBOOKS:
        assert (tmp_path / "course" / path.relative_to(ROOT)).read_bytes() == path.read_bytes()
    for path in LESSONS[1:]:
        execute(python, tmp_path / "course" / path.relative_to(ROOT))

    run(python, "-m", "pip", "install", "--quiet", "pytest", "pytest-timeout", "hypothesis")
    run(python, "-m", "pytest", "-q", "tests/test_panels.py", cwd=ROOT)


def test_the_training_extra_accepts_colabs_versions():
    colab = {name: pin.replace("*", "0") for name, pin in COLAB.items()} | {"torch": COLAB_TORCH}
    for package in ("crisisops-lite", "trl", "peft", "accelerate", "transformers", "datasets"):
        for wanted in map(Requirement, requires(package)):
            applies = not wanted.marker or wanted.marker.evaluate({"extra": "train"})
            if applies and wanted.name in colab:
                assert colab[wanted.name] in wanted.specifier, (package, wanted)


def test_from_a_git_url_it_hands_out_a_course_that_runs(checkout, execute, tmp_path, monkeypatch):
    site, requirement = tmp_path / "site", Source.of(str(checkout)).requirement
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        site,
        requirement,
    )
    shutil.rmtree(checkout)
    monkeypatch.setenv("PYTHONPATH", str(site))
    where = "import crisisops_lite.course.handout as h; print(h.course_root())"
    assert run(sys.executable, "-c", where, cwd=tmp_path).startswith(str(site))
    run(sys.executable, "-m", "crisisops_lite", "course", "course", "--no-launch", cwd=tmp_path)
    for lesson in ("01_three_methods", "08_training_with_trl"):
        execute(sys.executable, tmp_path / "course/notebooks" / f"{lesson}.ipynb", imports=site)


@needs_micromamba
def test_environment_yml_solves_and_runs_lesson_1(checkout, execute, tmp_path):
    command = ["micromamba", "create", "-yq", "-p", tmp_path / "conda", "-f", "environment.yml"]
    subprocess.run(command, cwd=checkout, check=True)
    execute(tmp_path / "conda/bin/python", LESSONS[1])
