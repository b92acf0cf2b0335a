"""Checking what papermill was given. By itself, it only warns about a misspelt name."""

import ast

from pydantic import TypeAdapter, ValidationError

from crisisops_lite.core.errors import InputError, explain, look_up

_INJECTED = "# Parameters\n"


def check_parameters() -> None:
    """Call this in the cell after the one tagged `parameters`. Without papermill it does nothing.

    Each value gets the type of its default, so that `-p gate false` is not a true string.
    """
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    names = shell.user_ns if shell else {}
    cells = names.get("In", [])
    if len(cells) > 3 and cells[-2].startswith(_INJECTED):
        names.update(checked(cells[-3], cells[-2]))


def checked(defaults_cell: str, injected_cell: str) -> dict[str, object]:
    defaults, values = _assignments(defaults_cell), {}
    for name, value in _assignments(injected_cell).items():
        kind = type(look_up("parameter", name, defaults))
        try:
            values[name] = str(value) if kind is str else TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            raise InputError(f"The parameter {name} is {value!r}. {explain(error)}.") from None
    return values


def _assignments(source: str) -> dict[str, object]:
    lines = (line for line in ast.parse(source).body if isinstance(line, ast.Assign))
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in lines}
