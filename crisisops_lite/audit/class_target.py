"""An OpenEnv `Environment` class, run in this process as OpenEnv's server would run it.

Unlike openenv-core 0.3.0, it passes on `metadata` and rewards that are not finite.
"""

import asyncio
import inspect
import sys
from collections.abc import Callable
from concurrent.futures import Future
from copy import deepcopy
from queue import SimpleQueue
from threading import Thread
from typing import Any, get_args

from openenv.core.env_server import Action, Environment
from openenv.core.env_server.serialization import deserialize_action, serialize_observation
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from crisisops_lite.core.errors import InputError, ServerError
from crisisops_lite.remote.client import ClosedError

from .target import Target, error_reply


def class_target(environment: Any, action: type[BaseModel] | None, timeout: float) -> Target:
    if not (isinstance(environment, type) and issubclass(environment, Environment)):
        raise InputError(f"{environment!r:.80} is no OpenEnv Environment class, and no World.")
    action_class = action or _action_class(environment)
    return Target(
        action_class.model_json_schema(),
        lambda: _ClassConnection(environment, action_class, timeout),
        holds_one_session=not environment.SUPPORTS_CONCURRENT_SESSIONS,  # type: ignore[attr-defined]
    )


def _action_class(environment: Any) -> type[BaseModel]:
    """From `step`'s annotation, from `Environment[...]`, or else the only one that it can see."""
    names = getattr(inspect.unwrap(environment.step), "__globals__", {})
    names = {**vars(sys.modules.get(environment.__module__, sys)), **names}
    hint = [*inspect.signature(environment.step).parameters.values()][1].annotation
    generic = [a for base in getattr(environment, "__orig_bases__", ()) for a in get_args(base)[:1]]
    for declared in (names.get(hint) if isinstance(hint, str) else hint, *generic):
        if (
            isinstance(declared, type)
            and issubclass(declared, BaseModel)
            and declared is not Action
        ):
            return declared
    found = {v for v in names.values() if isinstance(v, type) and issubclass(v, Action)} - {Action}
    if len(found) != 1:
        raise InputError(
            f"Cannot tell which action class {environment.__name__} takes. "
            "Annotate it: def step(self, action: MyAction)."
        )
    return found.pop()


class _ClassConnection:
    """The environment has a thread of its own, so that a call which hangs can be left behind."""

    def __init__(self, environment: Any, action: type[BaseModel], timeout: float) -> None:
        self._name, self._action, self._timeout = environment.__name__, action, timeout
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._loop = asyncio.new_event_loop()
        Thread(target=self._work, daemon=True).start()
        try:
            self._env = self._in_thread(environment)
        except Exception as error:
            self._jobs.put(None)
            raise ServerError(f"{self._name}() failed. {type(error).__name__}: {error}") from error

    def call(self, method: str, data: Any = None) -> dict[str, Any]:
        reply: dict[str, Any] = self._in_thread(lambda: self._answer(method, deepcopy(data)))
        return reply

    def close(self) -> None:
        self._jobs.put((self._env.close, Future()))
        self._jobs.put(None)

    def _answer(self, method: str, data: Any) -> dict[str, Any]:
        try:
            if method == "state":
                state = self._env.state
                fields = state.model_dump() if hasattr(state, "model_dump") else dict(state or {})
                return {"type": "state", "data": to_jsonable_python(fields)}
            observation = self._reset(data) if method == "reset" else self._step(data)
            fields = serialize_observation(observation) | {"metadata": observation.metadata}
            return {"type": "observation", "data": to_jsonable_python(fields, fallback=str)}
        except ValidationError as error:
            try:
                return error_reply(to_jsonable_python(error.errors(include_url=False)))
            except PydanticSerializationError:  # OpenEnv fails to send it, and hangs up.
                raise ClosedError(str(error)) from None
        except Exception as error:
            return error_reply(error)

    def _reset(self, arguments: dict[str, Any]) -> Any:
        method = self._method("reset")
        accepted = inspect.signature(method).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
            arguments = {name: value for name, value in arguments.items() if name in accepted}
        return self._awaited(method(**arguments))

    def _step(self, data: Any) -> Any:
        return self._awaited(self._method("step")(deserialize_action(data, self._action)))

    def _method(self, name: str) -> Any:
        own = getattr(self._env, f"{name}_async")
        return (
            getattr(self._env, name) if own.__func__ is vars(Environment)[f"{name}_async"] else own
        )

    def _awaited(self, result: Any) -> Any:
        return self._loop.run_until_complete(result) if inspect.iscoroutine(result) else result

    def _in_thread(self, job: Callable[[], Any]) -> Any:
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        try:
            return future.result(self._timeout)
        except TimeoutError:
            raise ServerError(f"{self._name} gave no answer in {self._timeout:g} s.") from None

    def _work(self) -> None:
        while item := self._jobs.get():
            job, future = item
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error if isinstance(error, Exception) else ClosedError(error))
        self._loop.close()
