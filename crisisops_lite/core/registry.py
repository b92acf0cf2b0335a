"""The tasks by name, and `make`."""

from collections.abc import Iterable

from .env import Env
from .errors import InputError, look_up
from .rule import Rule
from .world import AnyWorld, World

TaskLike = str | AnyWorld
RuleLike = str | Rule | None

_TASKS: dict[str, AnyWorld] = {}


def register(*worlds: AnyWorld) -> None:
    _TASKS.update({world.name: world for world in worlds})


def tasks() -> list[str]:
    """The names of the built-in tasks."""
    return list(_TASKS)


def get_world(task: TaskLike) -> AnyWorld:
    """The world behind a task's name."""
    return task if isinstance(task, World) else look_up("task", task, _TASKS)


def resolve_rule(world: AnyWorld, rule: RuleLike) -> Rule:
    if rule is None:
        return next(iter(world.rules.values()))
    if not isinstance(rule, Rule | str):
        raise InputError(f"A rule is a name or a Rule, not {rule!r:.80}.")
    return rule if isinstance(rule, Rule) else look_up("rule", rule, world.rules)


def make(task: TaskLike, *, rule: RuleLike = None, holes: Iterable[str] = ()) -> Env:
    """An environment for a task. It is sealed unless `holes` names some to open."""
    world = get_world(task)
    names = [holes] if isinstance(holes, str) else holes
    wanted = [look_up("hole", name, world.holes) for name in names]
    # In the world's order, so that the order in which they were asked for changes nothing.
    opened = [hole for hole in world.holes.values() if hole in wanted]
    for hole in opened:
        world = hole.world(world) if hole.world else world
    faults = tuple(hole.env for hole in opened if hole.env)
    env_class: type[Env] = type("LeakyEnv", faults, {}) if faults else Env
    return env_class(world, resolve_rule(world, rule), [hole.name for hole in opened])
