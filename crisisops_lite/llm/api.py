"""A model behind an OpenAI-compatible endpoint."""

import os
from functools import partial
from typing import Any

from crisisops_lite.core.errors import InputError, ServerError
from crisisops_lite.core.player import Player
from crisisops_lite.core.retry import Passing, retrying

from .talk import ChatPolicy, Message

_WORTH_RETRYING = (408, 409, 429)
_LONGEST_WAIT = 60
_SHORTEST_SECRET = 8


def api_player(
    model: str | None = None,
    base_url: str | None = None,
    token: str | None = None,
    *,
    temperature: float = 1.0,
    max_tokens: int = 1024,
    timeout: float = 120,
) -> Player:
    """Without `base_url`, it takes MODEL_NAME, API_BASE_URL and HF_TOKEN from the environment."""
    secret = (token or "").strip() if base_url else _setting(token, "HF_TOKEN")
    model, base_url = _setting(model, "MODEL_NAME"), _setting(base_url, "API_BASE_URL")
    if not (model and base_url):
        raise InputError(
            "The llm player needs API_BASE_URL and MODEL_NAME in the environment, "
            "and HF_TOKEN if the endpoint asks for a key."
        )
    if not base_url.startswith(("http://", "https://")):
        raise InputError("API_BASE_URL must be an address such as http://127.0.0.1:8001/v1.")
    if not (secret.isascii() and secret.isprintable()):
        raise InputError("HF_TOKEN holds a character that no token has. Copy it again.")

    import openai  # It takes half a second.

    # With no key at all, the client would send OPENAI_API_KEY to this endpoint.
    client = openai.OpenAI(
        base_url=base_url, api_key=secret or "none", timeout=timeout, max_retries=0
    )

    def hidden(text: str) -> str:
        """An endpoint may quote the token back. A dummy such as "1" is part of honest replies."""
        return text.replace(secret, "[token]") if len(secret) >= _SHORTEST_SECRET else text

    def ask(messages: Any) -> str:
        try:
            completion = client.chat.completions.create(
                model=model, messages=messages, temperature=temperature, max_tokens=max_tokens
            )
            return hidden(_text(completion))
        except openai.APIStatusError as error:
            problem = (
                f"The model's endpoint answered {error.status_code}: {hidden(str(error)):.400}"
            )
            if error.status_code < 500 and error.status_code not in _WORTH_RETRYING:
                raise ServerError(problem) from None
            wait = error.response.headers.get("retry-after", "")
            raise Passing(
                problem, min(int(wait), _LONGEST_WAIT) if wait.isdecimal() else 0
            ) from None
        except (openai.OpenAIError, ValueError) as error:
            raise Passing(hidden(f"No answer from the model at {base_url}: {error}")) from None

    def answer(messages: list[Message]) -> str:
        return retrying(partial(ask, messages))

    return Player("llm", lambda world, rng: ChatPolicy(world, answer), waits=True)


def is_configured() -> bool:
    return bool(_setting(None, "MODEL_NAME") and _setting(None, "API_BASE_URL"))


def _setting(given: str | None, variable: str) -> str:
    return (given or os.environ.get(variable, "")).strip()


def _text(completion: Any) -> str:
    """An empty reply is the model's own doing. A body with no reply in it is not."""
    try:
        choice = completion.choices[0]
        text = choice.message.content or ""
    except (AttributeError, IndexError, KeyError, TypeError):
        raise ValueError("what came back is no chat completion.") from None
    if not isinstance(text, str) or choice.finish_reason in ("error", "abort"):
        raise ValueError("the generation failed.")
    return text.encode(errors="replace").decode()
