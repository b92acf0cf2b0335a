"""A training log as a table: one of our runs, or any TRL `trainer_state.json`."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from crisisops_lite.core.errors import InputError

STATE_FILE, METRICS_FILE = "trainer_state.json", "metrics.jsonl"
COMPONENT = "rewards/"
MAX_BYTES = 200 * 2**20
_KEPT = ("update", "reward", "score", "valid_rate", "tied", "entropy")


def read_log(path: str | Path) -> pd.DataFrame:
    """A row for each update. `path` is the file, or a folder with it or with checkpoints."""
    file = _find(Path(path).expanduser())
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_BYTES // 2**20} MiB.")
    try:
        source = file.read_bytes()
        if file.suffix == ".jsonl":
            rows = [json.loads(line) for line in source.splitlines() if line.strip()]
        else:
            rows = json.loads(source)["log_history"]
        table = tidy(rows)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{file} is no {STATE_FILE} or {METRICS_FILE} ({cause}).") from None
    if table.empty:
        raise InputError(f"{file} logs no reward. Is it a GRPO run, and has it reached a log step?")
    return table


def tidy(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Lines without a reward are evaluations, or the closing summary."""
    table = pd.DataFrame([_renamed(row) for row in rows if row.get("reward") is not None])
    if table.empty:
        return table
    table = table.astype(float).astype({"update": int}).drop_duplicates("update", keep="last")
    components = sorted(name for name in table.columns if name.startswith(COMPONENT))
    return table[[*(name for name in _KEPT if name in table), *components]].reset_index(drop=True)


def _renamed(row: dict[str, Any]) -> dict[str, Any]:
    ours = {"update": row.get("update", row.get("step")), "tied": row.get("frac_reward_zero_std")}
    for name, value in row.items():
        if name in _KEPT:
            ours[name] = value
        elif name.startswith(COMPONENT) and not name.endswith("/std"):
            ours[name.removesuffix("/mean")] = value
    if ours["update"] is None:
        raise KeyError("step")
    return {name: value for name, value in ours.items() if value is not None}


def _find(path: Path) -> Path:
    def step(state: Path) -> int:
        return int(re.sub(r"\D", "", state.parent.name) or 0)

    latest_first = sorted(path.glob(f"checkpoint-*/{STATE_FILE}"), key=step, reverse=True)
    for file in (path, path / METRICS_FILE, path / STATE_FILE, *latest_first):
        if file.is_file():
            return file
    raise InputError(f"There is no {STATE_FILE} or {METRICS_FILE} at {path}.")
