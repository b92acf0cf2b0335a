"""The pages of 00_start_here, and the library's own source inside a lesson."""

import inspect
import json
import sys
from importlib import metadata
from textwrap import dedent
from typing import Any

from crisisops_lite.core.errors import CrisisOpsError
from crisisops_lite.core.play import play
from crisisops_lite.drawing.html import Picture, render
from crisisops_lite.remote.client import connect

from .handout import course_root
from .progress import read_progress
from .syllabus import LESSON_OF, LESSONS, QUIZ, REPAIRS, has_passed


def definitions() -> dict[str, str]:
    path = course_root() / "data" / "glossary.json"
    terms: dict[str, str] = json.loads(path.read_text(encoding="utf-8"))
    return terms


def glossary() -> Picture:
    terms = definitions()
    text = "\n".join(f"{term}: {meaning}" for term, meaning in terms.items())
    return Picture(render("course/templates/glossary.html", terms=terms), text)


def course_map() -> Picture:
    """The lessons, with the exercises passed so far."""
    progress = read_progress()
    done = len(progress.passed & set(LESSON_OF))
    tried = {attempt.exercise for attempt in progress.attempts}
    html = render(
        "course/templates/map.html",
        lessons=LESSONS,
        repairs=REPAIRS,
        quiz=QUIZ,
        passed=progress.passed,
        has_passed=has_passed(progress.passed),
        done=done,
        tried=tried,
        total=len(LESSON_OF),
        unreadable=progress.unreadable_lines,
    )
    return Picture(html, f"{done} of {len(LESSON_OF)} exercises passed")


def setup_check() -> Picture:
    """Try each thing that the lessons rely on."""
    results = []
    for name, probe in (
        ("The engine plays an episode", _engine),
        ("Plots can be drawn", _plots),
        ("Panels can be built", _panels),
        ("An OpenEnv server starts and answers", _server),
    ):
        try:
            probe()
            results.append((name, ""))
        except Exception as error:  # Whatever it is, the learner needs to see it beside its name.
            results.append((name, f"{type(error).__name__}: {error}"))
    html = render("course/templates/setup.html", results=results, python=sys.version.split()[0])
    lines = (f"✕ {name}: {problem}" if problem else f"✓ {name}" for name, problem in results)
    return Picture(html, "\n".join(lines))


def show_source(*things: Any) -> None:
    """Show the very code that the library runs."""
    from IPython.display import Markdown, display

    source = "\n\n".join(dedent(inspect.getsource(thing)) for thing in things)
    display(Markdown(f"```python\n{source}```"))  # type: ignore[no-untyped-call]


def _engine() -> None:
    play("single_zone_response", "commander", seed=0).replay()


def _plots() -> None:
    from crisisops_lite.plots.figure import Plot

    Plot().png()


def _panels() -> None:
    from crisisops_lite.panels import PlayPanel

    PlayPanel()


def _server() -> None:
    if {"openenv", "openenv-core"} <= {found.name for found in metadata.distributions()}:
        raise CrisisOpsError("openenv and openenv-core share a name. Keep only openenv-core.")
    from crisisops_lite.remote.hosting import serving
    from crisisops_lite.remote.server import stock_app

    with serving(stock_app("single_zone_response")) as url, connect(url) as env:
        env.reset(seed=0)
