"""A world under audit, with the experimenter's view of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from crisisops_lite.core.env import Env
from crisisops_lite.core.wire import to_json

from ..driver import SEEDS, Call, Exchange, Tape
from ..inventor import Inventor


@dataclass(frozen=True)
class Subject:
    make_env: Callable[[], Env]
    inventor: Inventor
    rng: Random

    def seeds(self, count: int) -> list[int]:
        return self.rng.sample(SEEDS, count)

    def tape(self, seed: int, actions: Sequence[Any], *, with_state: bool = False) -> Tape:
        """The calls that a client would make to play these actions."""
        env = self.make_env()
        tape = [Exchange(Call("reset", seed), {"seed": seed}, to_json(env.reset(seed)))]
        for action in map(to_json, actions):
            tape.append(Exchange(Call("step", action), action, to_json(env.step(action))))
        if with_state:
            tape.append(Exchange(Call("state"), None, to_json(env.state())))
        return tape
