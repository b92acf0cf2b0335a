"""What an audit found, and the ways to show it."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from crisisops_lite.drawing.html import render
from crisisops_lite.drawing.terminal import plain

from .driver import Exchange

FORMAT_VERSION = 1
Status = Literal["found", "note", "clear", "not checked"]
MARKS = {"found": "✕", "note": "!", "clear": "✓", "not checked": "○"}
_STYLES = {"found": "bold red", "note": "yellow", "clear": "blue", "not checked": "dim"}
_MAX_LINES = 14


class Answer(NamedTuple):
    """A probe's answer."""

    status: Status
    message: str
    tape: Sequence[Exchange] = ()


@dataclass(frozen=True)
class Outcome:
    probe: str
    status: Status
    message: str
    tape: list[dict[str, Any]] = field(default_factory=list)
    learns: str = ""
    fix: str = ""
    lesson: str = ""

    def tape_lines(self) -> list[str]:
        """The tape to read: repeats are folded, and a long middle is left to the JSON."""
        folded: list[tuple[str, int]] = []
        for line in map(_line, self.tape):
            times = folded.pop()[1] + 1 if folded and folded[-1][0] == line else 1
            folded.append((line, times))
        lines = [line + (f"   ({times} times)" if times > 1 else "") for line, times in folded]
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES - 4 : -3] = [f"… {len(lines) - _MAX_LINES + 1} more calls"]
        return lines


@dataclass(frozen=True, repr=False)
class Report:
    target: str
    seed: int
    calls: int
    probes: list[Outcome]
    error: str | None = None
    """Why the audit could not finish. What it had found by then is kept."""

    @property
    def findings(self) -> list[Outcome]:
        return [outcome for outcome in self.probes if outcome.status == "found"]

    @property
    def notes(self) -> list[Outcome]:
        return [outcome for outcome in self.probes if outcome.status == "note"]

    @property
    def exit_code(self) -> int:
        return 2 if self.error else 1 if self.findings else 0

    @property
    def headline(self) -> str:
        count = len(self.findings)
        found = f"{count or 'no'} finding{'s' * (count != 1)}"
        if self.error:
            return f"The audit of {self.target} could not finish ({found} so far). {self.error}"
        skipped = sum(outcome.status == "not checked" for outcome in self.probes)
        return f"{self.target}: {found}. {skipped} of {len(self.probes)} probes were not checked."

    def to_json(self) -> dict[str, Any]:
        return {
            "format": "crisisops-audit",
            "version": FORMAT_VERSION,
            "target": self.target,
            "seed": self.seed,
            "calls": self.calls,
            "error": self.error,
            "findings": [vars(outcome) for outcome in self.findings],
            "notes": [vars(outcome) for outcome in self.notes],
            "probes": [
                {"probe": o.probe, "status": o.status, "message": o.message} for o in self.probes
            ],
        }

    def __repr__(self) -> str:
        lines = [self.headline]
        for finding in self.findings:
            lines += ["", f"✕ {finding.probe}: {finding.message}"]
            lines += [f"    {line}" for line in finding.tape_lines()]
            lines.append(f"  Fix: {finding.fix}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return render("audit/report.html", report=self, marks=MARKS)

    def __rich__(self) -> RenderableType:
        table = Table(box=None, show_header=False, pad_edge=False)
        for width in (13, 17, None):
            table.add_column(min_width=width)
        for o in self.probes:
            status = Text(f"{MARKS[o.status]} {o.status}", _STYLES[o.status])
            table.add_row(
                status, o.probe, plain("See below." if o.status == "found" else o.message)
            )
        panels = [
            Panel(
                Group(
                    plain(f"{f.message}\n"),
                    plain("\n".join(f.tape_lines()), "cyan"),
                    plain(f"\nA trainer would learn: {f.learns}\nFix: {f.fix}\nLesson: {f.lesson}"),
                ),
                title=f.probe,
                title_align="left",
                border_style="red",
            )
            for f in self.findings
        ]
        return Group(table, *panels, plain(f"\n{self.headline}", "bold"))


def recorded(exchange: Exchange) -> dict[str, Any]:
    """A call as plain JSON, with enough of its answer to see the fault."""
    method, _, session = exchange.call
    entry = {"session": session, "method": method, "argument": exchange.sent}
    if exchange.error is not None:
        return entry | {"error": exchange.error, "dropped": exchange.dropped}
    answer = _finite(exchange.data)
    if method == "state":
        return entry | {"state": answer}
    return (
        entry
        | {name: answer.get(name) for name in ("reward", "observation")}
        | {"done": exchange.done}
    )


def _finite(value: Any) -> Any:
    """JSON has no NaN, so it is written as text."""
    return json.loads(json.dumps(value), parse_constant=str)


def _line(entry: dict[str, Any]) -> str:
    argument = entry["argument"]
    if entry["method"] == "reset":
        sent = ", ".join(f"{name}={value!r}" for name, value in argument.items())
    else:
        sent = "" if argument is None else json.dumps(argument, ensure_ascii=False)
    if "error" in entry:
        answer = ("session closed: " if entry["dropped"] else "error: ") + entry["error"]
    elif "state" in entry:
        answer = json.dumps(entry["state"], ensure_ascii=False)
    elif entry["method"] == "reset":
        answer = ""
    else:
        reward = entry["reward"]
        shown = f"{reward:.4g}" if isinstance(reward, float) and math.isfinite(reward) else reward
        answer = f"reward {shown}" + ", done" * entry["done"]
    who = f"[session {entry['session'] + 1}] " if entry["session"] else ""
    return f"{who}{entry['method']}({_cut(sent)})" + (f" -> {_cut(answer)}" if answer else "")


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 170 else text[:169] + "…"
