"""Players that no world lists. Each loads its libraries only when it is asked for."""

from pathlib import Path

from .core.errors import InputError
from .core.loading import is_reference, load
from .core.player import Player, Policy


def find_player(name: str) -> Player | Policy | None:
    """`llm`, `file.py:function`, a run's folder, or a model's folder or name on the Hub."""
    folder = Path(name).expanduser()
    if is_reference(name):
        found: Player | Policy = load(name)
        if not (callable(found) or isinstance(found, Player)):
            raise InputError(f"{name} is no player: that is a function of the observation.")
        return found
    if name == "llm":
        from .llm import api_player

        return api_player()
    if (folder / "result.json").is_file():
        from .learn.run import load_run

        return load_run(folder).player
    if "/" in name or (name.strip() and folder.is_dir()):
        from .llm import local_player

        return local_player(name)
    return None
