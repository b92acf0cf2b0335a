"""A training run, with held-out figures before and after. Its files are in docs/formats.md."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from crisisops_lite.core.errors import InputError, look_up
from crisisops_lite.core.player import Player
from crisisops_lite.core.registry import RuleLike, TaskLike, get_world, make
from crisisops_lite.measure.groups import Scale
from crisisops_lite.measure.scoreboards import held_out

from .linear import GROUP_SIZE, UPDATES, grpo, linear_player

FORMAT_VERSION = 1
MAX_UPDATES = 100_000
MAX_GROUP_SIZE = 256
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

    @property
    def change(self) -> Metrics:
        """The figures after training, beside the means before it."""
        return self.after | {f"{name}_before": self.before[name] for name in ("score", "reward")}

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
    group_size: int = GROUP_SIZE,
    scale: Scale = "group",
    on_update: Callable[[Metrics], object] = lambda metrics: None,
) -> Run:
    """Train the linear learner."""
    check_settings(updates, group_size, scale)
    world = get_world(task)
    env = make(world, rule=rule, holes=holes)
    weights = np.zeros(len(world.feature_names))
    before, history = held_out(env, linear_player(weights)), []
    settings: dict[str, Any] = {"updates": updates, "group_size": group_size, "scale": scale}
    for update in grpo(world, rule=env.rule, holes=env.holes, seed=seed, **settings):
        weights = update.weights
        history.append(update.metrics)
        on_update(update.metrics)
    named = dict(zip(env.world.feature_names, weights.tolist(), strict=True))
    after, metrics = held_out(env, linear_player(weights)), pd.DataFrame(history)
    return Run(env.world.name, env.rule.name, env.holes, seed, before, after, named, metrics)


def check_settings(updates: int, group_size: int, scale: str) -> None:
    if not isinstance(updates, Integral) or not 1 <= updates <= MAX_UPDATES:
        raise InputError(f"Ask for 1 to {MAX_UPDATES:,} updates, not {updates!r}.")
    if not isinstance(group_size, Integral) or not 2 <= group_size <= MAX_GROUP_SIZE:
        raise InputError(f"A group has 2 to {MAX_GROUP_SIZE} episodes, not {group_size!r}.")
    look_up("scale", scale, dict.fromkeys(get_args(Scale)))


def require_unused(folder: str | Path) -> Path:
    folder = Path(folder).expanduser()
    if folder.is_file():
        raise InputError(f"{folder} is a file. A run needs a folder.")
    if (folder / RESULT_FILE).exists() or (folder / METRICS_FILE).exists():
        raise InputError(f"{folder} already holds a run. Choose another folder, or remove it.")
    return folder
