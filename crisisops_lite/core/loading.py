"""Objects from a user's own file, named as `file.py:name`."""

import sys
from functools import lru_cache
from hashlib import blake2b
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import InputError, look_up

_PREFIX = "_crisisops_"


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
        module = _run(path, path.read_bytes())
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} failed to load. {type(error).__name__}: {error}") from error
    return look_up("name", name, {k: v for k, v in vars(module).items() if k[0] != "_"})


def loaded_modules() -> list[ModuleType]:
    """Users' files, which another process could not import by name."""
    return [module for name, module in list(sys.modules.items()) if _PREFIX in name]


@lru_cache(maxsize=64)  # Until the file is edited, so that a world and a rule in it share types.
def _run(path: Path, source: bytes) -> ModuleType:
    """The file may import its neighbours, those of its package, and by relative names too."""
    root = path.parent
    package: list[str] = []
    while (root / "__init__.py").exists():
        root, package = root.parent, [root.name, *package]
    for folder in (path.parent, *path.parents[1 : len(package) + 1]):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
    # The file's own name could shadow a library, or another user's file.
    name = ".".join([*package, _PREFIX + blake2b(bytes(path) + source, digest_size=8).hexdigest()])
    spec = spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    exec(compile(source, path, "exec"), vars(module))  # A .pyc can miss an edit made in a second.
    return module
