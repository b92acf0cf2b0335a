"""A server as a folder for Docker or a Hugging Face Space."""

import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from string import Template
from typing import Any

import yaml

from crisisops_lite.core.errors import InputError
from crisisops_lite.core.files import file_name, require_empty
from crisisops_lite.core.loading import is_reference
from crisisops_lite.core.play import play_on
from crisisops_lite.core.player import usable_players
from crisisops_lite.core.registry import family_of, get_world, is_task_file, make

from .wheel import write_wheel

_TEMPLATES = Path(__file__).parent / "templates" / "export"
_PINNED = ("fastapi", "pydantic", "starlette", "uvicorn", "websockets")
_SAMPLE_SEEDS = range(30)


def export(folder: Path, task: str, rule: str | None, holes: Sequence[str]) -> None:
    """A scenario, world or rule that is named by its file is copied in."""
    require_empty(folder)
    manifest = _manifest(task, rule, holes)
    sources = {key: _split(text) for key, text in (("task", task), ("rule", rule or ""))}
    copies = {path.name: path.resolve() for path, _ in filter(None, sources.values())}
    if len(copies) < len({path.resolve() for path, _ in filter(None, sources.values())}):
        raise InputError("The task's file and the rule's have the same name. Rename one.")
    arguments = {"task": repr(task), "rule": repr(rule), "holes": repr(list(holes))} | {
        key: f"str(OWN / {found[0].name + found[1]!r})" for key, found in sources.items() if found
    }
    wheel = write_wheel(folder / "wheels")
    values = arguments | {"name": manifest["name"], "wheel": wheel.name}
    for template in _TEMPLATES.glob("*.txt"):
        target = folder / template.stem.replace("--", "/")
        target.parent.mkdir(exist_ok=True)
        text = Template(template.read_text(encoding="utf-8")).substitute(values)
        target.write_text(text, encoding="utf-8")
    for name, path in copies.items():
        (folder / "server" / "own").mkdir(exist_ok=True)
        shutil.copyfile(path, folder / "server" / "own" / name)
    pins = [f"./wheels/{wheel.name}", *(f"{name}=={version(name)}" for name in _PINNED), ""]
    (folder / "requirements.txt").write_text("\n".join(pins), encoding="utf-8")
    (folder / "openenv.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False), "utf-8")


def _split(text: str) -> tuple[Path, str] | None:
    """The file in an argument, and what follows it."""
    if is_task_file(text):
        return Path(text).expanduser(), ""
    file, colon, name = text.rpartition(":")
    return (Path(file).expanduser(), colon + name) if is_reference(text) else None


def _manifest(task: str, rule: str | None, holes: Sequence[str]) -> dict[str, Any]:
    world = get_world(task)
    envs = [make(member, rule=rule, holes=holes) for member in family_of(world).values()]
    rewards = [
        play_on(env, player, seed).reward
        for env in envs
        for player in usable_players(env.world)
        for seed in _SAMPLE_SEEDS
    ]
    return {
        "spec_version": 1,
        "name": file_name(world.name).encode("ascii", "ignore").decode().strip("_") or "crisis",
        "version": version("crisisops-lite"),
        "type": "space",
        "runtime": "fastapi",
        "app": "server.app:app",
        "port": 8000,
        "tasks": [{"id": env.world.name, "max_steps": env.world.episode_cap} for env in envs],
        "validation": {
            # A rule has no bounds of its own. This is what the world's players were paid.
            "reward": {"range": [min([0.0, *rewards]), max([1.0, *rewards])], "floor_margin": 0.1},
            "resources": {"cpu": 1.0, "memory_mb": 1024, "disk_mb": 2048, "episode_timeout_s": 600},
            "capabilities": {"verifier": {"kind": "reward_channel"}},
            "types": {"tags": ["game"]},
        },
    }
