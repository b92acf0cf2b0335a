"""A learner's attempts, one line each. Lines are only ever added. See docs/formats.md."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError


class Attempt(BaseModel):
    version: Literal[1]
    time: datetime
    exercise: str
    passed: bool
    message: str


class Progress(NamedTuple):
    attempts: list[Attempt]
    unreadable_lines: list[int]

    @property
    def passed(self) -> set[str]:
        return {attempt.exercise for attempt in self.attempts if attempt.passed}


def progress_file() -> Path:
    return Path(os.environ.get("CRISISOPS_PROGRESS") or "crisisops-progress.jsonl")


def record(exercise: str, passed: bool, message: str) -> None:
    now = datetime.now(UTC)
    attempt = Attempt(version=1, time=now, exercise=exercise, passed=passed, message=message)
    # The line break goes first, so that a line cut short by a crash cannot swallow the next.
    with progress_file().open("ab") as file:
        file.write(b"\n" + attempt.model_dump_json().encode())


def read_progress() -> Progress:
    path, progress = progress_file(), Progress([], [])
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if line.strip():
                progress.attempts.append(Attempt.model_validate_json(line))
        except ValidationError:
            progress.unreadable_lines.append(number)
    return progress
