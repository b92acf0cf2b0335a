"""Telling whether a world or a rule has been edited since some work was stored."""

import inspect
from contextlib import suppress
from hashlib import blake2b
from itertools import product
from typing import Any

from crisisops_lite.core.env import Env
from crisisops_lite.core.errors import UnsupportedError
from crisisops_lite.core.play import play_on
from crisisops_lite.core.player import usable_players
from crisisops_lite.core.rule import Tally

_SEEDS = range(20)


def fingerprint(env: Env) -> str:
    """What the world and the rule do on some episodes, and what the components' code says."""
    world, evidence = env.world, list[Any]()
    for player, seed in product(usable_players(world), _SEEDS):
        episode = play_on(env, player, seed)
        evidence += [episode.score, env.rule.measure(episode.events)]
    with suppress(UnsupportedError):
        view = world.observe(world.start(0))
        evidence.append(world.features(view, world.candidates(view)))
    for code in env.rule.measures.values():
        with suppress(OSError, TypeError):  # Not everything that can be called has a source.
            evidence.append(sorted(code.kinds) if type(code) is Tally else inspect.getsource(code))
    return digest(evidence)


def digest(value: Any) -> str:
    return blake2b(repr(value).encode(), digest_size=12).hexdigest()
