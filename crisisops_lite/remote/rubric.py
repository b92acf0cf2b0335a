"""A reward rule as an OpenEnv rubric."""

from collections.abc import Sequence
from typing import Any, Protocol

from openenv.core.rubrics import Rubric, RubricDict

from crisisops_lite.core.errors import RuleError
from crisisops_lite.core.rule import Event, Rule


class HasEvents(Protocol):
    @property
    def events(self) -> Sequence[Event]: ...


class _Component(Rubric):  # type: ignore[misc]
    """Pays the change in one weighted component since it was last called."""

    def __init__(self, alone: Rule, source: HasEvents) -> None:
        super().__init__()
        self._alone, self._source, self._paid = alone, source, 0.0

    def forward(self, action: Any, observation: Any) -> float:
        before, self._paid = self._paid, self._alone.total(self._source.events)
        return self._paid - before

    def reset(self) -> None:
        self._paid = 0.0


class RuleRubric(Rubric):  # type: ignore[misc]
    """OpenEnv's `WeightedSum` would not do: its weights must add up to 1."""

    def __init__(self, rule: Rule, source: HasEvents) -> None:
        super().__init__()
        self._source = source
        self.components = RubricDict(
            {
                name: _Component(Rule(rule.name, **{name: (weight, rule.measures[name])}), source)
                for name, weight in rule.weights.items()
            }
        )

    def forward(self, action: Any, observation: Any) -> float:
        try:
            return float(sum(part(action, observation) for part in self.components.values()))
        except RuleError as error:
            error.during(type(self._source).__name__, getattr(self._source, "seed", None))
            raise

    def reset(self) -> None:
        for part in self.components.values():
            part.reset()


def as_rubric(rule: Rule, source: HasEvents) -> RuleRubric:
    """A rubric that pays each step what `rule` would. Reset it whenever the episode is reset.

    OpenEnv hands a rubric the observation, but events are private. So it reads them from
    `source.events`: an `Env` has them, and an environment of your own can keep such a list.
    """
    return RuleRubric(rule, source)
