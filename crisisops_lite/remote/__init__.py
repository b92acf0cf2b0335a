"""OpenEnv: the adapter, the server and the client. Only the server side imports openenv."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .hosting import run_app, serving
    from .rubric import as_rubric
    from .server import session_app, stock_app

__all__ = ["as_rubric", "run_app", "serving", "session_app", "stock_app"]
_HOMES = {
    "as_rubric": ".rubric",
    "run_app": ".hosting",
    "serving": ".hosting",
    "session_app": ".server",
    "stock_app": ".server",
}


def __getattr__(name: str) -> Any:
    """These take seconds to load, and a client needs neither."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
