"""A world behind OpenEnv's own server."""

from collections.abc import Iterable
from functools import partial

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from openenv.core.env_server import create_fastapi_app

from crisisops_lite.core.errors import CrisisOpsError, EpisodeError
from crisisops_lite.core.registry import RuleLike, TaskLike

from .adapter import Offer, WorldEnvironment

MAX_SESSIONS = 256


def stock_app(task: TaskLike, *, rule: RuleLike = None, holes: Iterable[str] = ()) -> FastAPI:
    """OpenEnv's routes as they come: `/ws` keeps a session, and each HTTP call starts afresh."""
    offer = Offer(task, rule, holes)
    app: FastAPI = create_fastapi_app(
        partial(WorldEnvironment, offer),
        offer.action_class,
        offer.observation_class,
        max_concurrent_envs=MAX_SESSIONS,
    )
    app.add_exception_handler(CrisisOpsError, _explain)
    return app


def _explain(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 409 if isinstance(error, EpisodeError) else 422)
