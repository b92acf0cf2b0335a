"""Between typed values and plain JSON."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter

_SCALARS = frozenset({str, int, float, bool, type(None)})


def to_json(value: Any) -> Any:
    """An observation or an action as dicts, lists and scalars."""
    if isinstance(value, tuple):
        return _named(value, [item if type(item) in _SCALARS else to_json(item) for item in value])
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True)
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: to_json(item) for key, item in value.items()}
    return [to_json(item) for item in value]


class Encoder:
    """`to_json` for a run of observations. A step replaces few parts, so the rest are reused."""

    def __init__(self) -> None:
        self._value = self._json = None

    def __call__(self, value: Any) -> Any:
        try:
            hash(value)
        except TypeError:  # It holds a list or the like, which may have changed in place.
            return to_json(value)
        self._value, self._json = value, _reusing(value, self._value, self._json)
        return self._json


def _reusing(value: Any, before: Any, json_before: Any) -> Any:
    if not isinstance(value, tuple) or type(value) is not type(before) or len(value) != len(before):
        return to_json(value)
    parts = json_before.values() if isinstance(json_before, dict) else json_before
    trios = zip(value, before, parts, strict=True)
    return _named(value, [js if new is old else _reusing(new, old, js) for new, old, js in trios])


def _named(record: Any, items: list[Any]) -> Any:
    return dict(zip(record._fields, items, strict=True)) if hasattr(record, "_fields") else items


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
