"""Episodes on disk. The format is in docs/formats.md."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from .actions import action_parser
from .episode import Episode, Move
from .errors import InputError, explain
from .files import replacing
from .registry import TaskLike, get_world, make, tasks
from .rule import Event
from .wire import to_json
from .world import AnyWorld

MAX_BYTES = 16 * 2**20


class _Step(BaseModel, defer_build=True):
    action: Any
    events: tuple[Event, ...]
    reward: float


class _EpisodeFile(BaseModel, defer_build=True):
    format: Literal["crisisops-episode"]
    version: Literal[1]
    task: str
    seed: int
    holes: tuple[str, ...]
    player: str
    rule: str
    score: float
    score_parts: dict[str, float]
    steps: list[_Step]


_COPIED = ("task", "seed", "holes", "player", "rule", "score", "score_parts")


def episode_line(episode: Episode) -> str:
    steps = [_Step(action=to_json(a), events=e, reward=r) for a, e, r in episode.moves]
    copied = {name: getattr(episode, name) for name in _COPIED}
    record = _EpisodeFile(format="crisisops-episode", version=1, steps=steps, **copied)
    return record.model_dump_json() + "\n"


def save_episodes(episodes: Iterable[Episode], path: str | Path) -> None:
    """A line for each episode, as it comes. An older file stays until the new one is whole."""
    with replacing(Path(path)) as file:
        file.writelines(map(episode_line, episodes))


def save_episode(episode: Episode, path: str | Path) -> None:
    save_episodes([episode], path)


def load_episodes(path: str | Path, task: TaskLike | None = None) -> Iterator[Episode]:
    """Read episodes one at a time. Pass `task` if they were played on a world of your own."""
    worlds = _Worlds(task)
    with Path(path).expanduser().open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_BYTES + 1), b""), start=1):
            if line.removeprefix(BOM_UTF8).strip():
                yield _episode(line, f"{path}, line {number}", worlds)


def load_episode(path: str | Path, task: TaskLike | None = None) -> Episode:
    """Read a file that holds one episode, on any number of lines."""
    with Path(path).expanduser().open("rb") as file:
        return _episode(file.read(MAX_BYTES + 1), str(path), _Worlds(task))


class _Worlds(dict[tuple[str, tuple[str, ...]], AnyWorld]):
    """The world for each task and set of holes in a file, made once."""

    def __init__(self, task: TaskLike | None) -> None:
        self._own = get_world(task) if task else None

    def __missing__(self, key: tuple[str, tuple[str, ...]]) -> AnyWorld:
        name, holes = key
        is_own = self._own is not None and self._own.name == name
        if not is_own and name not in tasks():
            raise InputError(f"It was played on {name!r}. Give that world or scenario as the task.")
        world = self[key] = make(self._own if self._own and is_own else name, holes=holes).world
        return world


def _episode(text: bytes, place: str, worlds: _Worlds) -> Episode:
    if len(text) > MAX_BYTES:
        raise InputError(f"{place}: an episode may take at most {MAX_BYTES // 2**20} MiB.")
    try:
        record = _EpisodeFile.model_validate_json(text.decode("utf-8-sig"))
        world = worlds[record.task, record.holes]
        parse = action_parser(world.action_type)
        moves = tuple(Move(parse(step.action), step.events, step.reward) for step in record.steps)
    except UnicodeDecodeError:
        raise InputError(f"{place} is not UTF-8 text, so it is no episode.") from None
    except ValidationError as error:
        raise InputError(f"{place} is not a version 1 episode. {explain(error)}") from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return Episode(moves=moves, world=world, **{name: getattr(record, name) for name in _COPIED})
