"""Between typed values and plain JSON."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from .errors import ActionError, explain


def to_json(value: Any) -> Any:
    """An observation or an action as dicts, lists and scalars."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: to_json(item) for key, item in value.items()}
    return [to_json(item) for item in value]


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


@cache
def action_parser(action_type: Any) -> Callable[[Any], Any]:
    """A function that turns a dict or a typed action into a typed action, or says why not."""
    validate = adapter(action_type).validator.validate_python

    def parse(action: Any) -> Any:
        try:
            return validate(action)
        except ValidationError as error:
            raise ActionError(f"Malformed action {action!r:.120}. {explain(error)}") from None

    return parse
