"""Playing one player over a range of seeds."""

from collections.abc import Iterable

from crisisops_lite.core.episode import Episode
from crisisops_lite.core.errors import InputError
from crisisops_lite.core.play import play_on
from crisisops_lite.core.player import PlayerLike, noisy, resolve_player
from crisisops_lite.core.registry import RuleLike, TaskLike, make
from crisisops_lite.core.seeds import HELD_OUT, resolve_seed

MAX_EPISODES = 100_000


def seed_range(episodes: int, first_seed: int = HELD_OUT.start) -> range:
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"Ask for 1 to {MAX_EPISODES:,} episodes, not {episodes}.")
    return range(resolve_seed(first_seed), first_seed + episodes)


def rollouts(
    task: TaskLike,
    player: PlayerLike,
    seeds: Iterable[int],
    *,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    noise: float = 0.0,
) -> list[Episode]:
    """One episode for each seed."""
    env = make(task, rule=rule, holes=holes)
    seated = noisy(resolve_player(env.world, player), noise)
    return [play_on(env, seated, seed) for seed in seeds]
