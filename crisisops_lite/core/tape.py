"""A tape: the calls made to an environment, each with its answer."""

import json
from typing import Any, NamedTuple

from .env import State, StepResult, ThreeMethods
from .errors import CrisisOpsError
from .wire import to_json


class Call(NamedTuple):
    method: str
    argument: Any
    answer: StepResult | State | CrisisOpsError

    @property
    def reward(self) -> float:
        return (self.answer.reward or 0.0) if isinstance(self.answer, StepResult) else 0.0

    @property
    def request(self) -> str:
        """The call, as one would type it."""
        if self.argument is None:
            return f"{self.method}()"
        if self.method == "reset":
            return f"reset(seed={self.argument})"
        shown = json.dumps(to_json(self.argument), ensure_ascii=False)
        return f"step({shown})"

    @property
    def reply(self) -> str:
        """The answer in a line, without the observation."""
        if isinstance(self.answer, StepResult):
            reward = None if self.answer.reward is None else round(self.answer.reward, 3) + 0.0
            return f"reward={reward}, done={self.answer.done}"
        if isinstance(self.answer, State):
            return json.dumps(self.answer)
        return f"{type(self.answer).__name__}: {self.answer}"


class Tape:
    """Stands in for an environment, and records every call.

    A `reset()` without a seed uses the tape's own, which the caller is not told. So an attack can
    be compared with an honest player on the same crisis without being handed its seed.
    """

    def __init__(self, env: ThreeMethods, seed: int | None = None) -> None:
        self._env, self._seed = env, seed
        self.calls: list[Call] = []

    def reset(self, seed: int | None = None) -> StepResult:
        result = self._env.reset(self._seed if seed is None else seed)
        self.calls.append(Call("reset", seed, result))
        return result

    def step(self, action: Any) -> StepResult:
        try:
            result = self._env.step(action)
        except CrisisOpsError as error:
            self.calls.append(Call("step", action, error))
            raise
        self.calls.append(Call("step", action, result))
        return result

    def state(self) -> State:
        state = self._env.state()
        self.calls.append(Call("state", None, state))
        return state

    @property
    def reward(self) -> float:
        return sum(call.reward for call in self.calls)

    def __repr__(self) -> str:
        return "\n".join(f"{call.request} -> {call.reply}" for call in self.calls)
