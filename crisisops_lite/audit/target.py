"""What the outside probes talk to. A connection answers as OpenEnv's WebSocket does."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any, Protocol
from urllib.request import (
    HTTPDefaultErrorHandler,
    HTTPErrorProcessor,
    HTTPHandler,
    HTTPSHandler,
    OpenerDirector,
)

from crisisops_lite.core.env import Env
from crisisops_lite.core.errors import CrisisOpsError, RuleError, ServerError
from crisisops_lite.core.wire import adapter, to_json
from crisisops_lite.remote.client import ClosedError, Session, socket_url

_MAX_SCHEMA_BYTES = 5_000_000


class FullError(ServerError):
    """The server has no room for another session."""


class Connection(Protocol):
    def call(self, method: str, data: Any = None) -> dict[str, Any]: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Target:
    schema: dict[str, Any]
    connect: Callable[[], Connection]
    holds_one_session: bool = False


def error_reply(error: object) -> dict[str, Any]:
    return {"type": "error", "data": {"message": str(error)}}


def server_target(url: str, timeout: float) -> Target:
    def connect() -> Connection:
        for pause in (0.02, 0.1, 0.5, 0):  # A session that has just closed may still hold its slot.
            session = Session(url, timeout)
            try:
                if session.call("state")["data"].get("code") != "CAPACITY_REACHED":
                    return session
            except ClosedError:
                raise ServerError(f"{url} closes a session as soon as it is used.") from None
            session.close()
            time.sleep(pause)
        raise FullError(f"{url} has no room for another session.")

    return Target(_fetch_schema(url, timeout), connect)


def env_target(make_env: Callable[[], Env]) -> Target:
    schema = adapter(make_env().world.action_type).json_schema()
    return Target(schema, lambda: _EnvConnection(make_env()))


class _EnvConnection:
    def __init__(self, env: Env) -> None:
        self._env = env

    def call(self, method: str, data: Any = None) -> dict[str, Any]:
        if method == "state":
            return {"type": "state", "data": to_json(self._env.state())}
        try:
            result = self._env.step(data) if method == "step" else self._env.reset(data.get("seed"))
        except RuleError:
            raise
        except CrisisOpsError as error:
            return error_reply(error)
        return {"type": "observation", "data": to_json(result)}

    def close(self) -> None:
        pass


def _fetch_schema(url: str, timeout: float) -> dict[str, Any]:
    address = "http" + socket_url(url).removeprefix("ws").removesuffix("/ws") + "/schema"
    opener = OpenerDirector()  # With no redirects and no proxies, it talks only to the target.
    for handler in (HTTPHandler, HTTPSHandler, HTTPDefaultErrorHandler, HTTPErrorProcessor):
        opener.add_handler(handler())
    try:
        with opener.open(address, timeout=timeout) as response:
            schema = json.loads(response.read(_MAX_SCHEMA_BYTES))["action"]
            return dict(schema)
    except TimeoutError:
        raise ServerError(f"{url} gave no answer in {timeout:g} s.") from None
    except (OSError, HTTPException, ValueError, KeyError, TypeError) as error:
        if isinstance(error, OSError) and not hasattr(error, "code"):
            raise ServerError(f"Cannot reach {url}: {getattr(error, 'reason', error)}") from None
        raise ServerError(
            f"{url} is no OpenEnv server: GET /schema gave no action schema ({error!s:.80})."
        ) from None
