"""Every notebook, alone in an empty folder: against its saved outputs, and solved."""

import json
import re
import subprocess
import sys

import nbformat
import papermill
import pytest

from crisisops_lite.course.notebooks import has_tag, read, solved
from crisisops_lite.course.syllabus import LESSONS
from tools.lessons import NOTEBOOKS, ROOT, shortened, with_definitions

every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def verdicts(notebook):
    exercises = [cell for cell in notebook.cells if has_tag(cell, "exercise")]
    return [cell.outputs[-1].data["text/plain"] for cell in exercises]


@pytest.mark.parametrize(
    "path",
    [pytest.param(p, marks=[pytest.mark.full] * p.stem.startswith("case_")) for p in NOTEBOOKS],
    ids=lambda path: path.stem,
)
def test_it_gives_its_saved_outputs(path, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    nbformat.write(shortened(read(path), path.stem), tmp_path / path.name)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q"]
    command += ["-p", "tools.nbval_plugin", path.name]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("name", [lesson.notebook for lesson in LESSONS if lesson.exercises])
def test_every_check_passes_on_the_folded_solutions(name, tmp_path):
    notebook = shortened(read(ROOT / "notebooks" / f"{name}.ipynb"), name)
    nbformat.write(solved(notebook), tmp_path / "in.ipynb")
    ran = papermill.execute_notebook(tmp_path / "in.ipynb", None, cwd=tmp_path, progress_bar=False)
    assert [text for text in verdicts(ran) if not text.startswith("✓ Passed")] == []
    outputs = [output for cell in code_cells(ran) for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@every_notebook
def test_it_keeps_the_house_rules(path):
    notebook, text = read(path), path.read_text(encoding="utf-8")
    cells = code_cells(notebook)
    setups = (cells[0].source, code_cells(read(NOTEBOOKS[0]))[0].source)
    assert len({re.sub("EXTRAS = .*", "", source) for source in setups}) == 1
    assert has_tag(cells[0], "setup")
    assert max(cell.source.count("\n") + 1 for cell in cells) <= 25
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert all(verdict.startswith("○ Not attempted yet") for verdict in verdicts(notebook))
    assert "widgets" not in notebook.metadata
    assert str(ROOT) not in text
    for cell in cells:
        if re.search(r"\w+Panel\(", cell.source):
            assert "image/png" in cell.outputs[-1].data
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            assert with_definitions(cell.source) == cell.source
            for link in re.findall(r"\]\(([^)]+\.ipynb)\)", cell.source):
                assert (path.parent / link).exists()


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.notebook)
def test_the_syllabus_lists_the_exercises_of_the_lesson(lesson):
    notebook = read(ROOT / "notebooks" / f"{lesson.notebook}.ipynb")
    checked = re.findall(r'check\("(\w+)"', "".join(cell.source for cell in code_cells(notebook)))
    assert tuple(checked) == lesson.exercises
    assert len(verdicts(notebook)) == len(checked)


def test_without_the_package_the_first_cell_says_what_to_do():
    cell = json.dumps(code_cells(read(NOTEBOOKS[0]))[0].source)
    command = [sys.executable, "-I", "-S", "-c", f"exec({cell})"]
    assert "Set SOURCE above" in subprocess.run(command, capture_output=True, text=True).stderr
