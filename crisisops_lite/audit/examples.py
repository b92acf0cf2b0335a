"""A user's example actions, from a JSON or JSON Lines file."""

import json
from pathlib import Path
from typing import Any

from crisisops_lite.core.errors import InputError

MAX_BYTES = 1_000_000


def read_examples(path: Path) -> list[dict[str, Any]]:
    """The file holds objects, or lists of objects, one after another."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes. A few examples are enough.")
    actions: list[Any] = []
    try:
        text, end = content.decode(json.detect_encoding(content)), 0
        while rest := text[end:].lstrip():
            value, end = json.JSONDecoder().raw_decode(text, len(text) - len(rest))
            actions += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is neither JSON nor JSON Lines: {error}") from None
    if not actions:
        raise InputError(f"{path} holds no actions.")
    for number, action in enumerate(actions, start=1):
        if not isinstance(action, dict):
            raise InputError(f"{path}: action {number} is {action!r:.40}, and not a JSON object.")
    return actions
