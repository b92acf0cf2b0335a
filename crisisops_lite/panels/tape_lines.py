"""A tape, made short enough to read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from crisisops_lite.core.env import StepResult
from crisisops_lite.core.tape import Call
from crisisops_lite.core.wire import to_json


class Line(NamedTuple):
    request: str
    reply: str
    news: str = ""
    times: int = 1


def tape_lines(calls: Sequence[Call]) -> list[Line]:
    """A line for each call, with the first new text in its observation. Repeats are folded."""
    lines: list[Line] = []
    seen: dict[str, Any] = {}
    for call in calls:
        news = ""
        if isinstance(call.answer, StepResult):
            fields = to_json(call.answer.observation)
            news = next(iter(_new_text(seen, fields)), "") if call.method == "step" else ""
            seen = fields
        line = Line(call.request, call.reply, news)
        if lines and lines[-1][:3] == line[:3]:
            line = line._replace(times=lines.pop().times + 1)
        lines.append(line)
    return lines


def _new_text(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    news = []
    for name, value in after.items():
        if isinstance(value, list):
            news += [item for item in value[len(before.get(name, ())) :] if isinstance(item, str)]
        elif isinstance(value, str) and value != before.get(name):
            news.append(value)
    return news
