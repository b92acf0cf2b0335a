"""Players side by side, on the same seeds."""

from collections.abc import Iterable, Sequence

import pandas as pd

from crisisops_lite.core.episode import Episode
from crisisops_lite.core.errors import InputError
from crisisops_lite.core.play import play_on
from crisisops_lite.core.player import PlayerLike, noisy, players_of, resolve_player
from crisisops_lite.core.registry import RuleLike, TaskLike, make
from crisisops_lite.core.seeds import HELD_OUT, resolve_seed

from .intervals import mean_interval, score_interval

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


def scoreboard(
    task: TaskLike,
    players: Sequence[PlayerLike] | None = None,
    *,
    episodes: int = 200,
    first_seed: int = HELD_OUT.start,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    noise: float = 0.0,
) -> pd.DataFrame:
    """A row for each player: mean score and mean reward, with their 95% intervals."""
    env, seeds = make(task, rule=rule, holes=holes), seed_range(episodes, first_seed)
    if isinstance(players, str):
        players = [players]
    wanted = players_of(env.world).values() if players is None else players
    # Every name is checked before the first episode is played.
    seated = [noisy(resolve_player(env.world, player), noise) for player in wanted]
    rows = []
    for player in seated:
        played = (play_on(env, player, seed) for seed in seeds)
        scores, rewards = zip(*((episode.score, episode.reward) for episode in played), strict=True)
        score, reward = score_interval(scores), mean_interval(rewards)
        rows.append((env.world.name, player.name, episodes, *score, *reward))
    columns = "task player episodes score score_low score_high reward reward_low reward_high"
    return pd.DataFrame(rows, columns=columns.split())
