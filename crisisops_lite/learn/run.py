"""A training run, with held-out figures before and after. Its files are in docs/formats.md."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crisisops_lite.core.errors import InputError
from crisisops_lite.core.player import Player
from crisisops_lite.core.registry import RuleLike, TaskLike, make
from crisisops_lite.measure.evaluation import scoreboard

from .linear import UPDATES, grpo, linear_player

FORMAT_VERSION = 1
HELD_OUT_EPISODES = 200
MAX_UPDATES = 100_000
RESULT_FILE, METRICS_FILE = "result.json", "metrics.jsonl"

Metrics = dict[str, float]


@dataclass(frozen=True, repr=False)
class Run:
    task: str
    rule: str
    holes: tuple[str, ...]
    seed: int
    before: Metrics
    after: Metrics
    weights: dict[str, float]
    metrics: pd.DataFrame
    """A row for each update: the mean reward and score of its batch, and its share of ties."""

    @property
    def player(self) -> Player:
        return linear_player(np.array(list(self.weights.values())))

    def save(self, folder: str | Path) -> None:
        folder = require_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.metrics.to_json(folder / METRICS_FILE, orient="records", lines=True)
        result: dict[str, Any] = {"format": "crisisops-run", "version": FORMAT_VERSION}
        result |= {"learner": "linear"} | vars(self)
        del result["metrics"]
        (folder / RESULT_FILE).write_text(json.dumps(result, indent=2) + "\n", encoding="utf-8")

    def __repr__(self) -> str:
        changes = (f"{k} {self.before[k]:.2f} -> {self.after[k]:.2f}" for k in ("reward", "score"))
        return f"Trained on {self.task} under {self.rule}. Held-out {', '.join(changes)}."


def train(
    task: TaskLike,
    *,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    seed: int = 0,
    updates: int = UPDATES,
    on_update: Callable[[Metrics], object] = lambda metrics: None,
) -> Run:
    """Train the linear learner."""
    if not 1 <= updates <= MAX_UPDATES:
        raise InputError(f"Ask for 1 to {MAX_UPDATES:,} updates, not {updates}.")
    env = make(task, rule=rule, holes=holes)

    def held_out(weights: np.ndarray[Any, Any]) -> Metrics:
        players = [linear_player(weights)]
        board = scoreboard(task, players, episodes=HELD_OUT_EPISODES, rule=rule, holes=env.holes)
        return {name: float(board[name].iloc[0]) for name in board.loc[:, "score":].columns}

    weights = np.zeros(len(env.world.feature_names))
    before, history = held_out(weights), []
    for update in grpo(task, rule=rule, holes=env.holes, seed=seed, updates=updates):
        weights = update.weights
        history.append(update.metrics)
        on_update(update.metrics)
    named = dict(zip(env.world.feature_names, weights.tolist(), strict=True))
    after, metrics = held_out(weights), pd.DataFrame(history)
    return Run(env.world.name, env.rule.name, env.holes, seed, before, after, named, metrics)


def require_unused(folder: str | Path) -> Path:
    folder = Path(folder).expanduser()
    if folder.is_file():
        raise InputError(f"{folder} is a file. A run needs a folder.")
    if (folder / RESULT_FILE).exists() or (folder / METRICS_FILE).exists():
        raise InputError(f"{folder} already holds a run. Choose another folder, or remove it.")
    return folder
