"""Playing one player over a range of seeds."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from threading import Event
from typing import Any

from crisisops_lite.core.env import Env
from crisisops_lite.core.episode import Episode
from crisisops_lite.core.errors import InputError
from crisisops_lite.core.play import play_on
from crisisops_lite.core.player import Player, PlayerLike, Policy, noisy, resolve_player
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


def play_many(
    new_env: Callable[[], Env], player: Player, seeds: range, stream: int = 0, threads: int = 1
) -> Iterator[Episode]:
    """Episodes in the order of their seeds, whichever finishes first."""
    if threads == 1:
        with closing(new_env()) as env:
            yield from (play_on(env, player, seed, stream) for seed in seeds)
        return
    stop = Event()

    def play(seed: int) -> Episode:
        with closing(new_env()) as env:
            return play_on(env, _until(stop, player), seed, stream)

    pool, waiting = ThreadPoolExecutor(threads), deque[Future[Episode]]()
    try:
        for seed in seeds:
            waiting.append(pool.submit(play, seed))
            if len(waiting) > 4 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _until(stop: Event, player: Player) -> Player:
    """After a failure or Ctrl-C, episodes that are under way must not go on calling a paid API."""

    def start(*arguments: Any) -> Policy:
        policy = player.start(*arguments)

        def act(seen: Any) -> Any:
            if stop.is_set():
                raise InterruptedError
            return policy(seen)

        return act

    return replace(player, start=start)
