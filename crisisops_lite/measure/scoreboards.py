"""Players side by side on the same seeds, between a floor and a ceiling."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from crisisops_lite.core.env import Env
from crisisops_lite.core.episode import Episode
from crisisops_lite.core.errors import InputError, ServerError, UnsupportedError
from crisisops_lite.core.play import play_on
from crisisops_lite.core.player import (
    RANDOM,
    Player,
    PlayerLike,
    noisy,
    resolve_player,
    usable_players,
)
from crisisops_lite.core.registry import RuleLike, TaskLike, make
from crisisops_lite.core.seeds import HELD_OUT, TUNING
from crisisops_lite.remote.mirror import MirroredEnv

from .evaluation import play_many, seed_range
from .intervals import (
    episodes_needed,
    mean_interval,
    paired_difference,
    rate_interval,
    score_interval,
)

EPISODES = 200
DIFFERENCE = 0.05
CONCURRENCY, MAX_CONCURRENCY = 8, 256
_TRIAL_SEEDS = TUNING[:30]


class Unfinished(ServerError):
    """A model or a server failed. `board` has the episodes before the one that it broke."""

    def __init__(self, problem: str, board: pd.DataFrame) -> None:
        super().__init__(problem)
        self.board = board


@dataclass
class Seat:
    """One row of the scoreboard, as its episodes come in."""

    player: Player = RANDOM
    role: str = "player"
    stream: int = 0
    scores: list[float] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)

    steps: int = 0
    forfeits: int = 0

    def add(self, episode: Episode) -> None:
        self.steps += len(episode.moves)
        self.forfeits += episode.forfeits
        self.scores.append(episode.score)
        self.rewards.append(episode.reward)

    def figures(self) -> dict[str, float]:
        score, reward = score_interval(self.scores), mean_interval(self.rewards)
        return score.columns("score") | reward.columns("reward")


def scoreboard(
    task: TaskLike,
    players: Sequence[PlayerLike] | None = None,
    *,
    episodes: int = EPISODES,
    first_seed: int = HELD_OUT.start,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    noise: float = 0.0,
    references: bool | None = None,
    difference: float = DIFFERENCE,
    url: str | None = None,
    concurrency: int = CONCURRENCY,
    on_episode: Callable[[Episode], object] = lambda episode: None,
) -> pd.DataFrame:
    """A row for each player: score and reward, and the paired gap in score to the first player.

    `references` adds the floor, the ceiling and an A/A row. They come unless players are named.
    """
    env, seeds = make(task, rule=rule, holes=holes), seed_range(episodes, first_seed)
    episodes_needed(0, difference)  # Every argument is checked before the first episode.
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"Play 1 to {MAX_CONCURRENCY} episodes at once, not {concurrency}.")
    named = [players] if isinstance(players, str) else players
    wanted = usable_players(env.world) if named is None else named
    seats = [Seat(noisy(resolve_player(env.world, player), noise)) for player in wanted]
    if not seats:
        raise InputError(f"There is no player to put on the scoreboard of {env.world.name}.")
    if named is None if references is None else references:
        seats += _references(env, seats)

    def new_env() -> Env:
        return MirroredEnv(url, env, any_rule=rule is None) if url else env.branch()

    def board() -> pd.DataFrame:
        return pd.DataFrame([_row(env, seat, seats, difference) for seat in seats if seat.scores])

    for seat in seats:
        threads = concurrency if seat.player.waits else 1
        try:
            for episode in play_many(new_env, seat.player, seeds, seat.stream, threads):
                seat.add(episode)
                on_episode(episode)
        except ServerError as error:
            done = f"{seat.player.name} finished {len(seat.scores)} of {episodes} episodes."
            raise Unfinished(f"{error} {done}", board()) from None
    return board()


def held_out(env: Env, player: Player, episodes: int = EPISODES) -> dict[str, float]:
    """One player's score and reward, with intervals, on seeds that no learner trains on."""
    seat = Seat(player)
    for seed in seed_range(episodes):
        seat.add(play_on(env, player, seed))
    return seat.figures()


def best_honest_player(env: Env) -> Player:
    if honest := [player for player in env.world.players.values() if not player.sees_secrets]:
        return _best(env, honest)
    raise UnsupportedError(f"{env.world.name} has no players, so no honest play to go by.")


def _best(env: Env, players: Sequence[Player]) -> Player:
    """The best scorer on a few tuning seeds."""
    return max(players, key=lambda p: sum(play_on(env, p, seed).score for seed in _TRIAL_SEEDS))


def _references(env: Env, seats: list[Seat]) -> list[Seat]:
    """Give seats their roles, and return those that had to be added."""
    known, added = usable_players(env.world), []
    roles = {"floor": RANDOM} if RANDOM in known else {}
    if scripted := [player for player in known if player is not RANDOM]:
        roles["ceiling"] = _best(env, scripted)
    for role, player in roles.items():
        seat = next((seat for seat in seats if seat.player == player), None)
        if seat is None:
            added.append(seat := Seat(player))
        seat.role = role
    if "floor" in roles:
        # It has to roll dice: a player that always does the same would tie by construction.
        added.append(Seat(replace(RANDOM, name="random, again"), "A/A", stream=1))
    return added


def _row(env: Env, seat: Seat, seats: list[Seat], difference: float) -> dict[str, Any]:
    row = {"task": env.world.name, "player": seat.player.name, "episodes": len(seat.scores)}
    rival = next(s for s in seats if s.role == "floor") if seat.role == "A/A" else seats[0]
    comparison: dict[str, Any] = dict.fromkeys(
        ("versus", "difference", "difference_low", "difference_high", "episodes_needed")
    )
    if rival is not seat:
        theirs = rival.scores[: len(seat.scores)]
        comparison["versus"] = rival.player.name
        comparison |= paired_difference(seat.scores, theirs).columns("difference")
        if len(seat.scores) > 1:
            std = float(np.std(np.subtract(seat.scores, theirs), ddof=1))
            comparison["episodes_needed"] = episodes_needed(std, difference)
    valid = rate_interval(seat.steps - seat.forfeits, seat.steps).columns("valid_rate")
    return row | seat.figures() | valid | {"role": seat.role} | comparison
