"""Episodes on disk. The format is in docs/formats.md."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from .episode import Episode, Move
from .errors import InputError, explain
from .registry import TaskLike, make
from .rule import Event
from .wire import action_parser, to_json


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


def save_episode(episode: Episode, path: str | Path) -> None:
    steps = [_Step(action=to_json(a), events=e, reward=r) for a, e, r in episode.moves]
    copied = {name: getattr(episode, name) for name in _COPIED}
    record = _EpisodeFile(format="crisisops-episode", version=1, steps=steps, **copied)
    Path(path).write_text(record.model_dump_json() + "\n", encoding="utf-8")


def load_episode(path: str | Path, task: TaskLike | None = None) -> Episode:
    """Read an episode back. Pass `task` if it was played on a world of your own."""
    try:
        record = _EpisodeFile.model_validate_json(Path(path).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, so it is no episode file.") from None
    except ValidationError as error:
        raise InputError(f"{path} is not a version 1 episode file. {explain(error)}") from None
    world = make(task or record.task, holes=record.holes).world
    parse = action_parser(world.action_type)
    moves = tuple(Move(parse(step.action), step.events, step.reward) for step in record.steps)
    return Episode(moves=moves, world=world, **{name: getattr(record, name) for name in _COPIED})
