"""The package as others meet it: from a wheel, and on the ipywidgets that Colab has."""

import os
import subprocess
import sys

import pytest

from tools.lessons import NOTEBOOKS, ROOT

pytestmark = pytest.mark.full


def python_with(folder, *packages):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
    subprocess.run([*install, *packages], check=True)

    def run(*arguments, cwd=folder):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_a_wheel_carries_the_course_and_its_templates(tmp_path):
    python = python_with(tmp_path / "site", ROOT)
    code = "import crisisops_lite.course as c; c.glossary(); print(c.__file__)"
    assert python("-c", code).startswith(str(tmp_path))
    python("-m", "crisisops_lite", "course", tmp_path / "course", "--no-launch")
    for path in NOTEBOOKS:
        assert (tmp_path / "course" / path.relative_to(ROOT)).read_bytes() == path.read_bytes()


def test_the_panels_work_on_ipywidgets_7(tmp_path):
    python = python_with(
        tmp_path, "ipywidgets==7.7.1", "ipython_genutils", "ipykernel==6.17.1", "nest_asyncio"
    )
    assert python("-c", "import ipywidgets; print(ipywidgets.__version__)").strip() == "7.7.1"
    python("-m", "pytest", "-q", "tests/test_panels.py", cwd=ROOT)
