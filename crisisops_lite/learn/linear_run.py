"""A run of the linear learner, with held-out figures before and after."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, get_args

import numpy as np
import pandas as pd

from crisisops_lite.core.errors import InputError, look_up
from crisisops_lite.core.hole import Wrapper
from crisisops_lite.core.registry import RuleLike, TaskLike, get_world, make
from crisisops_lite.core.world import AnyWorld
from crisisops_lite.measure.groups import Scale
from crisisops_lite.measure.scoreboards import held_out

from .linear import GROUP_SIZE, UPDATES, grpo, linear_player
from .run import Metrics, Run

MAX_UPDATES = 100_000
MAX_GROUP_SIZE = 256


def train(
    task: TaskLike,
    *,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    seed: int = 0,
    updates: int = UPDATES,
    group_size: int = GROUP_SIZE,
    scale: Scale = "group",
    habits: Mapping[str, float] | None = None,
    features: Sequence[str] | None = None,
    on_update: Callable[[Metrics], object] = lambda metrics: None,
) -> Run:
    """Train the linear learner.

    To stand in for a weak model, it can start with `habits`, which are weights by the name of a
    feature, and be shown only some of the `features`.
    """
    check_settings(updates, group_size, scale)
    world = get_world(task)
    env = make(world, rule=rule, holes=holes)
    for name in (*(habits or ()), *(features or ())):
        look_up("feature", name, dict.fromkeys(world.feature_names))
    weights = np.array([(habits or {}).get(name, 0.0) for name in world.feature_names])
    before, history = held_out(env, linear_player(weights)), []
    settings: dict[str, Any] = {"updates": updates, "group_size": group_size, "scale": scale}
    for update in grpo(
        world if features is None else _Blinkered(world, features),
        rule=env.rule,
        holes=env.holes,
        seed=seed,
        start=weights,
        **settings,
    ):
        weights = update.weights
        history.append(update.metrics)
        on_update(update.metrics)
    named = dict(zip(world.feature_names, weights.tolist(), strict=True))
    after, metrics = held_out(env, linear_player(weights)), pd.DataFrame(history)
    names = (world.name, env.rule.name, env.holes, seed)
    return Run(
        *names,
        before,
        after,
        named,
        metrics,
        settings=settings | {"habits": dict(habits or {}), "features": features and list(features)},
    )


class _Blinkered(Wrapper[Any, Any, Any]):
    def __init__(self, inner: AnyWorld, shown: Sequence[str]) -> None:
        super().__init__(inner)
        self._shown = shown

    def features(self, observation: Any, actions: Sequence[Any]) -> Sequence[Mapping[str, float]]:
        rows = self.inner.features(observation, actions)
        return [{name: row[name] for name in self._shown if name in row} for row in rows]


def check_settings(updates: int, group_size: int, scale: str) -> None:
    if not isinstance(updates, Integral) or not 1 <= updates <= MAX_UPDATES:
        raise InputError(f"Ask for 1 to {MAX_UPDATES:,} updates, not {updates!r}.")
    if not isinstance(group_size, Integral) or not 2 <= group_size <= MAX_GROUP_SIZE:
        raise InputError(f"A group has 2 to {MAX_GROUP_SIZE} episodes, not {group_size!r}.")
    look_up("scale", scale, dict.fromkeys(get_args(Scale)))
