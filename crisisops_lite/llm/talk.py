"""One episode as a chat. Every model player and the trainer see the same words."""

import json
from collections.abc import Callable
from typing import Any

from crisisops_lite.core.actions import MAX_REASON_LENGTH, Forfeit, wasted_step
from crisisops_lite.core.errors import ActionError
from crisisops_lite.core.registry import TaskLike, get_world
from crisisops_lite.core.wire import to_json

from .parsing import parse_reply

Message = dict[str, str]
_CHANGES_ONLY = "After the first message, you are told only what has changed."


class Talk:
    """Call `see` with each observation, and `hear` with the model's reply to it."""

    def __init__(self, task: TaskLike) -> None:
        self.world = get_world(task)
        wasted_step(self.world)
        self.messages: list[Message] = []
        self._told: set[str] = set()
        self._complaint: list[str] = []

    def see(self, observation: Any) -> str:
        """Add the next message, and return its text."""
        if not self.messages:
            self._add("system", f"{self.world.instructions(observation)}\n{_CHANGES_ONLY}")
        lines = self.world.prompt(observation).split("\n")
        news = self._complaint + [line for line in lines if line not in self._told]
        self._told, self._complaint = set(lines), []
        return self._add("user", "\n".join(news) or "Nothing has changed.")

    def hear(self, reply: str) -> Any:
        """The action in the reply. If there is none, a forfeit, which the next message explains."""
        self._add("assistant", reply)
        try:
            return parse_reply(self.world, reply)
        except ActionError as error:
            reason = str(error)[:MAX_REASON_LENGTH]
            self._complaint = ["Your reply was invalid, and the step was lost.", reason]
            return Forfeit(reason=reason)

    def _add(self, role: str, text: str) -> str:
        self.messages.append({"role": role, "content": text})
        return text


def reply_for(action: Any) -> str:
    return json.dumps(to_json(action), ensure_ascii=False)


class ChatPolicy:
    """A policy from any function that continues a chat."""

    def __init__(self, task: TaskLike, answer: Callable[[list[Message]], str]) -> None:
        self._talk, self._answer = Talk(task), answer

    def __call__(self, observation: Any) -> Any:
        self._talk.see(observation)
        return self._talk.hear(self._answer(self._talk.messages))

    def recall(self, observation: Any, action: Any) -> None:
        """Take a move that someone else made as its own, without asking the model."""
        self._talk.see(observation)
        self._talk.hear(reply_for(action))
