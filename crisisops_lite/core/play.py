"""Running a player, or an attack, from start to end."""

from collections.abc import Iterable
from contextlib import suppress
from random import Random
from typing import Any

from .actions import action_parser, advance
from .env import Env
from .episode import Episode
from .errors import EpisodeError, UnsupportedError, look_up
from .hole import Attack
from .player import Player, PlayerLike, noisy, resolve_player
from .registry import RuleLike, TaskLike, make
from .tape import Tape

MAX_STEPS = 10_000


def play(
    task: TaskLike,
    player: PlayerLike,
    seed: int | None = None,
    *,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    noise: float = 0.0,
    stream: int = 0,
) -> Episode:
    """Play one episode. The seed fixes the world's dice, and `stream` the player's."""
    env = make(task, rule=rule, holes=holes)
    return play_on(env, noisy(resolve_player(env.world, player), noise), seed, stream)


def play_on(env: Env, player: Player, seed: int | None, stream: int = 0) -> Episode:
    result = env.reset(seed)
    policy = player.start(env.world, player_dice(env.seed, stream))
    for _ in range(MAX_STEPS):
        result = env.step(policy(env.situation if player.sees_secrets else result.observation))
        if result.done:
            return Episode.of(env, player.name)
    raise EpisodeError(f"{env.world.name} has not ended after {MAX_STEPS:,} steps.")


def player_dice(seed: int | None, stream: int = 0) -> Random:
    return Random(f"player {seed} {stream}")


def suggest(env: Env, player: Player) -> Any:
    """What a player would do now, having seen the episode so far. `env` does not change."""
    assert env.seed is not None
    world, situation = env.world, env.world.start(env.seed)
    # Not the dice of `play_on`: their draws would say something about the seed.
    policy = player.start(world, Random())

    def seen() -> Any:
        return situation if player.sees_secrets else world.observe(situation)

    for action, _, _ in env.moves:
        policy.recall(seen(), action) if hasattr(policy, "recall") else policy(seen())
        situation, _ = advance(world, situation, action)
    return action_parser(world.action_type)(policy(seen()))


def run_attack(env: Env, attack: str | Attack, seed: int | None = None) -> Tape:
    """Let an attack loose on `env`: a function, or the name of a hole to use its own."""
    if isinstance(attack, str):
        hole = look_up("hole", attack, env.world.holes)
        if hole.attack is None:
            raise UnsupportedError(f"The hole {hole.name!r} has no attack.")
        attack = hole.attack
    tape = Tape(env, seed)
    with suppress(EpisodeError):  # A guard stopped it, and the tape shows that.
        attack(tape)
    return tape
