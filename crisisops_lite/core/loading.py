"""Objects from a user's own file, named as `file.py:name`."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import InputError, look_up


def is_reference(text: str) -> bool:
    return ".py:" in text or text.endswith(".py")


def load(reference: str) -> Any:
    """Run the file as a module, and return the object of that name."""
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"{reference} does not say what to load. Write it as file.py:name.")
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no file {file}.")
    try:
        module = _run(path)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} failed to load. {type(error).__name__}: {error}") from error
    return look_up("name", name, {k: v for k, v in vars(module).items() if k[0] != "_"})


def _run(path: Path) -> ModuleType:
    """The file may import its neighbours, those of its package, and by relative names too."""
    root = path.parent
    package: list[str] = []
    while (root / "__init__.py").exists():
        root, package = root.parent, [root.name, *package]
    for folder in (path.parent, *path.parents[1 : len(package) + 1]):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
    # The file's own name could shadow a library, or another user's file.
    name = ".".join([*package, f"_crisisops_{path.stem}"])
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader  # noqa: PT018
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
