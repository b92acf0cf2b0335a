"""Any world as an OpenEnv `Environment`."""

from collections.abc import Iterable
from functools import cache, reduce
from importlib.metadata import version
from operator import or_
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from openenv.core.env_server import Environment, Observation, State
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import BaseModel, RootModel, create_model

from crisisops_lite.core.env import Env, StepResult
from crisisops_lite.core.errors import look_up
from crisisops_lite.core.registry import RuleLike, TaskLike, get_world, make, tasks
from crisisops_lite.core.wire import to_json
from crisisops_lite.core.world import AnyWorld


class Offer:
    """What a server offers. A client may choose a task of the same world, and nothing else."""

    def __init__(self, task: TaskLike, rule: RuleLike = None, holes: Iterable[str] = ()) -> None:
        self.world = get_world(task)
        env = make(self.world, rule=rule, holes=holes)
        self.rule, self.holes = env.rule, env.holes
        family = [world for world in map(get_world, tasks()) if type(world) is type(self.world)]
        self.worlds: dict[str, AnyWorld] = {world.name: world for world in (*family, self.world)}
        self.action_class = action_model(self.world.action_type)
        self.observation_class = _model(self.world.observation_type, Observation)

    def make(self, task_id: str | None) -> Env:
        world = self.world if task_id is None else look_up("task", task_id, self.worlds)
        return make(world, rule=self.rule, holes=self.holes)


class WorldEnvironment(Environment):  # type: ignore[misc]
    """One client's session."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, offer: Offer) -> None:
        super().__init__()
        self._offer, self._env = offer, offer.make(None)

    def reset(self, seed: int | None = None, task_id: str | None = None, **_: Any) -> Any:
        same_task = task_id in (None, self._env.world.name)
        env = self._env if same_task else self._offer.make(task_id)
        result = env.reset(seed)
        self._env = env
        return self._observation(result)

    def step(self, action: RootModel[Any], **_: Any) -> Any:
        return self._observation(self._env.step(action.root))

    @property
    def state(self) -> Any:
        return State(**self._env.state())

    def get_metadata(self) -> Any:
        return EnvironmentMetadata(
            name=self._offer.world.name,
            description=f"CrisisOps Lite. Tasks: {', '.join(self._offer.worlds)}.",
            version=version("crisisops-lite"),
        )

    def _observation(self, result: StepResult) -> BaseModel:
        fields = to_json(result.observation)
        return self._offer.observation_class(**fields, reward=result.reward, done=result.done)


@cache
def action_model(action_type: Any) -> type[BaseModel]:
    """A root model keeps actions flat on the wire, and tells them apart by `type`."""
    return create_model("Action", __base__=RootModel[action_type])


@cache
def _model(record: Any, base: type[BaseModel] = BaseModel) -> type[BaseModel]:
    """Pydantic would send a named tuple as a list. This sends it as an object."""
    fields: dict[str, Any] = {
        name: (_wire_type(annotation), ...) for name, annotation in get_type_hints(record).items()
    }
    return create_model(record.__name__, __base__=base, __doc__=record.__doc__, **fields)


def _wire_type(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if hasattr(annotation, "_fields"):
        return _model(annotation)
    if origin in (Union, UnionType):
        return reduce(or_, map(_wire_type, arguments))
    if origin in (tuple, list, dict):
        return origin[tuple(map(_wire_type, arguments))]
    return annotation
