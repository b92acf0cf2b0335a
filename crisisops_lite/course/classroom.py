"""A folder of learners' progress files: who is stuck on what."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd

from crisisops_lite.core.errors import InputError

from .progress import FILE_NAME, Progress, parse
from .syllabus import LESSON_OF, QUIZ, REPAIRS, has_passed

STEPS = (*LESSON_OF, *REPAIRS, *QUIZ)
MAX_LEARNERS = 500


class Classroom(NamedTuple):
    table: pd.DataFrame
    """A row for each learner and step: `status`, `tries` and `last_mistake`."""
    mistakes: pd.DataFrame
    graduates: set[str]
    problems: list[str]


def read_classroom(folder: Path) -> Classroom:
    """Nothing in the folder is changed. A file that cannot be read is named, and the rest count."""
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and ".jsonl" in (suffix.lower() for suffix in path.suffixes[-2:])
        and not re.search(r"(^|/)\.|\.damaged-", path.relative_to(folder).as_posix())
    )
    if not 1 <= len(files) <= MAX_LEARNERS:
        raise InputError(
            f"Expected 1 to {MAX_LEARNERS} .jsonl files in {folder}, not {len(files)}."
        )
    learners: dict[str, Progress] = {}
    problems = []
    # An unzipped download has a folder or two around the learners' own.
    shared = Path(os.path.commonpath(files)) if len(files) > 1 else folder
    for path in files:
        place = path.relative_to(shared)
        try:
            progress = parse(path)
        except (InputError, OSError) as error:
            problems.append(str(error))
            continue
        if progress.damaged_lines:
            problems.append(f"{place}: {progress.damaged_lines} lines could not be read.")
        if progress.attempts or not progress.damaged_lines:
            learners[_name(place) if _name(place) not in learners else str(place)] = progress
    if not learners:
        raise InputError(f"No progress could be read in {folder}. {' '.join(problems)}")
    rows = [_row(name, step, progress) for name, progress in learners.items() for step in STEPS]
    graduates = {name for name, progress in learners.items() if has_passed(progress.passed)}
    return Classroom(pd.DataFrame(rows), _mistakes(learners), graduates, problems)


def _name(place: Path) -> str:
    """`Zoë.jsonl`, or `Zoë/notebooks/crisisops-progress.jsonl`."""
    stem = re.sub(r"(?i)\.jsonl.*", "", place.name)
    is_unnamed = stem == FILE_NAME.removesuffix(".jsonl") and len(place.parts) > 1
    return normalize("NFC", place.parts[0] if is_unnamed else stem)


def _row(name: str, step: str, progress: Progress) -> dict[str, object]:
    tries = [attempt for attempt in progress.attempts if attempt.exercise == step]
    status = "passed" if step in progress.passed else "stuck" if tries else "not tried"
    last = tries[-1].message if status == "stuck" else ""
    return {
        "learner": name,
        "step": step,
        "status": status,
        "tries": len(tries),
        "last_mistake": last,
    }


def _mistakes(learners: dict[str, Progress]) -> pd.DataFrame:
    """Counted by learners, so that one who runs a cell fifty times counts once."""
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    for progress in learners.values():
        made = {
            (a.exercise, _gist(a.message)): a.message for a in progress.attempts if not a.passed
        }
        counts.update(made.keys())
        examples = made | examples
    rows = [(key[0], count, examples[key]) for key, count in counts.most_common()]
    return pd.DataFrame(rows, columns=["step", "learners", "example"])


def _gist(message: str) -> str:
    """The message without the learner's own numbers."""
    return re.sub(r"\[[^\]]*\]|-?\d+(\.\d+)?", "#", message)
