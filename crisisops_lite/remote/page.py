"""The command centre in a browser. It plays through the same routes as any other HTTP client."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse

from crisisops_lite.core.actions import Forfeit
from crisisops_lite.core.env import Env
from crisisops_lite.core.episode import Episode
from crisisops_lite.core.errors import EpisodeError, UnsupportedError, look_up
from crisisops_lite.core.play import suggest
from crisisops_lite.core.player import Player, usable_players
from crisisops_lite.core.wire import to_json
from crisisops_lite.drawing.html import render, render_page

from .adapter import Offer, discreetly
from .messages import Suggest
from .sessions import Sessions, body

_OWN_ASSETS_ONLY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; connect-src 'self'"
)


def page_routes(offer: Offer, sessions: Sessions, guests: Sequence[Player]) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    # The moves of a player that sees the secrets would give them away.
    players = {p.name: p for p in (*usable_players(offer.world), *guests) if not p.sees_secrets}
    page = render_page("remote/page.html", offer=offer, players=list(players))

    @router.get("/")
    async def command_centre() -> HTMLResponse:
        return HTMLResponse(page, headers={"Content-Security-Policy": _OWN_ASSETS_ONLY})

    @router.get("/centre/view")
    async def view(session_id: str = "") -> JSONResponse:
        env = sessions[session_id].env
        with discreetly():
            return JSONResponse(_view(env))

    @router.post("/centre/suggest")
    async def suggestion(request: Request) -> JSONResponse:
        asked = await body(request, Suggest)
        env, player = (
            sessions[asked.session_id].env.branch(),
            look_up("player", asked.player, players),
        )
        if env.done:
            raise EpisodeError("The episode is over, so there is no move to suggest.")
        with discreetly():
            action = await run_in_threadpool(suggest, env, player)  # A model takes its time.
        return JSONResponse(_order(env, action))

    return router


def _view(env: Env) -> dict[str, Any]:
    world, episode = env.world, Episode.of(env, "you")
    observation, menu = world.observe(env.situation), []
    try:
        board = world.board(observation)
    except UnsupportedError:
        board = render("remote/words.html", text=world.prompt(observation))
    with suppress(UnsupportedError):
        menu = [] if env.done else [_order(env, action) for action in world.candidates(observation)]
    so_far = accumulate((list(move.events) for move in episode.moves), initial=[])
    ledger = render(
        "remote/ledger.html",
        episode=episode,
        done=env.done,
        paid=[env.rule.split(events) for events in so_far],
        moves=[(to_json(move.action), move.reward) for move in episode.moves],
        steps=max(world.episode_cap or 10, len(episode.moves)),
    )
    return {"board": board, "ledger": ledger, "menu": menu, "done": env.done}


def _order(env: Env, action: Any) -> dict[str, Any]:
    if isinstance(action, Forfeit):
        return {"row": "", "label": f"Forfeit. {action.reason}", "action": to_json(action)}
    row, label = env.world.caption(env.world.observe(env.situation), action)
    return {"row": row, "label": label, "action": to_json(action)}
