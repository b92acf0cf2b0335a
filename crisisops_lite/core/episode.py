"""The experimenter's record of one episode."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

from .actions import Forfeit, advance
from .env import Env
from .errors import EpisodeError, RuleError, UnsupportedError
from .registry import RuleLike, resolve_rule
from .rule import Event
from .world import AnyWorld


class Move(NamedTuple):
    action: Any
    events: tuple[Event, ...]
    reward: float


@dataclass(frozen=True, repr=False)
class Episode:
    """What was played, what happened, what was paid and what it was worth."""

    task: str
    seed: int
    holes: tuple[str, ...]
    player: str
    rule: str
    moves: tuple[Move, ...]
    score: float
    score_parts: dict[str, float]
    world: AnyWorld = field(compare=False)

    @classmethod
    def of(cls, env: Env, player: str) -> "Episode":
        """The record of the episode that `env` has played so far."""
        if env.seed is None:
            raise EpisodeError("There is no episode to record. Call reset() first.")
        total, parts = env.world.score(env.situation)
        moves = tuple(Move(action, tuple(events), reward) for action, events, reward in env.moves)
        task, rule = env.world.name, env.rule.name
        return cls(task, env.seed, env.holes, player, rule, moves, total, dict(parts), env.world)

    @property
    def actions(self) -> list[Any]:
        return [move.action for move in self.moves]

    @property
    def events(self) -> list[Event]:
        return [event for move in self.moves for event in move.events]

    @property
    def reward(self) -> float:
        """The sum of the step rewards that were paid."""
        return sum(move.reward for move in self.moves)

    @property
    def forfeits(self) -> int:
        return sum(type(move.action) is Forfeit for move in self.moves)

    def rescore(self, rule: RuleLike) -> float:
        """What another rule would have paid. Nothing is simulated."""
        return sum(self.split(rule).values())

    def split(self, rule: RuleLike) -> dict[str, float]:
        """What each component of a rule would have paid."""
        try:
            return resolve_rule(self.world, rule).split(self.events)
        except RuleError as error:
            error.during(self.task, self.seed)
            raise

    def replay(self) -> list[Any]:
        """Play the actions again, and return the observation at the start and after each."""
        situation = self.world.start(self.seed)
        observations = [self.world.observe(situation)]
        for number, move in enumerate(self.moves, start=1):
            situation, events = advance(self.world, situation, move.action)
            if tuple(events) != move.events:
                raise EpisodeError(
                    f"Step {number} does not replay: {self.task} now gives other events "
                    "than the record holds. The record can still be rescored."
                )
            observations.append(self.world.observe(situation))
        return observations

    def __repr__(self) -> str:
        return (
            f"{self.player} on {self.task}, seed {self.seed}: {len(self.moves)} steps, "
            f"score {self.score:.2f}, reward {self.reward:.2f} ({self.rule})"
        )

    def _repr_html_(self) -> str | None:
        try:
            board = self.world.board(self.replay()[-1])
        except UnsupportedError:
            return None
        return f"<p><b>{escape(repr(self))}</b></p>{board}"
