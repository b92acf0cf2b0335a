"""A course and lab on building RL environments. docs/api.md lists the public names."""

from . import worlds as worlds
from ._named_players import find_player
from .core.actions import Forfeit
from .core.env import Env, State, StepResult
from .core.episode import Episode
from .core.episode_file import load_episode, load_episodes, save_episode, save_episodes
from .core.errors import (
    ActionError,
    CrisisOpsError,
    EpisodeError,
    InputError,
    RuleError,
    ServerError,
    UnsupportedError,
)
from .core.play import play, run_attack
from .core.player import Player, register_finder
from .core.registry import get_world, make, tasks
from .core.rule import Event, Rule, Tally
from .core.wire import to_json
from .core.world import Claim, Score, World
from .remote.client import connect

register_finder(find_player)

__all__ = [
    "ActionError",
    "Claim",
    "CrisisOpsError",
    "Env",
    "Episode",
    "EpisodeError",
    "Event",
    "Forfeit",
    "InputError",
    "Player",
    "Rule",
    "RuleError",
    "Score",
    "ServerError",
    "State",
    "StepResult",
    "Tally",
    "UnsupportedError",
    "World",
    "connect",
    "get_world",
    "load_episode",
    "load_episodes",
    "make",
    "play",
    "run_attack",
    "save_episode",
    "save_episodes",
    "tasks",
    "to_json",
]
