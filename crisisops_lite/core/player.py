"""Players: whatever chooses the actions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from .errors import InputError, UnsupportedError, look_up
from .world import AnyWorld

Policy = Callable[[Any], Any]
"""A function from an observation to an action."""


@dataclass(frozen=True)
class Player:
    """Makes a policy for each episode, so that each has its own random stream and memory."""

    name: str
    start: Callable[[AnyWorld, Random], Policy]
    sees_secrets: bool = False
    """If set, the policy is handed the whole situation in place of the observation."""
    waits: bool = False
    """If set, its time goes on waiting for a network, so several episodes can be played at once."""

    @classmethod
    def of(cls, name: str, policy: Policy, *, sees_secrets: bool = False) -> "Player":
        """A player that needs neither memory nor dice."""
        return cls(name, lambda world, rng: policy, sees_secrets)


PlayerLike = str | Player | Policy
_FINDERS: list[Callable[[str], Player | Policy | None]] = []

RANDOM = Player("random", lambda world, rng: lambda seen: rng.choice(world.candidates(seen)))


def players_of(world: AnyWorld) -> dict[str, Player]:
    return {RANDOM.name: RANDOM, **world.players}


def resolve_player(world: AnyWorld, player: PlayerLike) -> Player:
    if isinstance(player, Player):
        return player
    if callable(player):
        return Player.of(getattr(player, "__name__", "player"), player)
    known = players_of(world)
    if isinstance(player, str) and player not in known:
        for find in _FINDERS:
            if found := find(player):
                return resolve_player(world, found)
    return look_up("player", str(player), known)


def register_finder(find: Callable[[str], Player | Policy | None]) -> None:
    """Add a way to make a player from a name that no world has, such as a model's."""
    _FINDERS.append(find)


def usable_players(world: AnyWorld) -> list[Player]:
    """The world's players, and `random` if it has candidates to choose from."""
    with suppress(UnsupportedError):
        world.candidates(world.observe(world.start(0)))
        return list(players_of(world).values())
    return list(world.players.values())


def noisy(player: Player, chance: float) -> Player:
    """The same player, but each move is a random one with the given chance."""
    if not 0 <= chance <= 1:
        raise InputError(f"Noise is a chance between 0 and 1, not {chance!r}.")
    if chance == 0:
        return player

    def start(world: AnyWorld, rng: Random) -> Policy:
        policy = player.start(world, rng)

        def act(seen: Any) -> Any:
            if rng.random() >= chance:
                return policy(seen)
            action = rng.choice(
                world.candidates(world.observe(seen) if player.sees_secrets else seen)
            )
            if hasattr(policy, "recall"):
                policy.recall(seen, action)
            return action

        return act

    return Player(f"{player.name} ({chance:.0%} noise)", start, player.sees_secrets, player.waits)
