"""Stable-Baselines3's PPO with its default settings, as a baseline."""

from collections.abc import Iterable
from random import Random
from typing import Any

from crisisops_lite.core.errors import require_extra
from crisisops_lite.core.player import Player, Policy
from crisisops_lite.core.registry import RuleLike, TaskLike
from crisisops_lite.core.seeds import TRAINING
from crisisops_lite.core.world import AnyWorld


def train_ppo(
    task: TaskLike,
    *,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    seed: int = 0,
    steps: int = 50_000,
) -> Player:
    """PPO knows no masks, so its picks of an empty slot show as a valid-action rate below 1."""
    require_extra("ppo", "PPO", "stable_baselines3")
    import torch
    from stable_baselines3 import PPO

    from .gym import GymEnv, Menu

    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # Faster for so small a network, and it repeats exactly.
    try:
        # PPO passes its seed to the first reset, which must not be a held-out one.
        env = GymEnv(task, rule=rule, holes=holes)
        model = PPO("MlpPolicy", env, seed=Random(seed).choice(TRAINING), device="cpu")
        model.learn(steps)
    finally:
        torch.set_num_threads(threads)

    def start(world: AnyWorld, rng: Random) -> Policy:
        def act(observation: Any) -> Any:
            menu = Menu(world, observation)
            with torch.no_grad():
                seen = torch.from_numpy(menu.table.reshape(1, -1))
                chances = model.policy.get_distribution(seen).distribution.probs[0].tolist()
            return menu.choose(rng.choices(range(len(chances)), chances)[0])

        return act

    return Player("ppo", start)
