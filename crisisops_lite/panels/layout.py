"""Sort the facts of a crisis into observation, state and server-only."""

from functools import cache, partial
from typing import NamedTuple

import ipywidgets as widgets

from crisisops_lite.measure.evaluation import seed_range
from crisisops_lite.worlds.crisis.layouts import FIELDS, NEEDED_TO_PLAY, SECRETS, mean_score

from .panel import Panel, fragment, row

TASK = "multi_zone_triage"
SEEDS = seed_range(40)
PLACES = OBSERVATION, STATE, SERVER = "observation", "state", "server only"


class Outcome(NamedTuple):
    commander: float
    cheater: float
    fair: float
    """The commander's score when it is shown all that it needs."""
    leaked: list[str]
    withheld: list[str]
    untraceable: bool


class Layout:
    """Starts from a common first draft: whatever the player should not see goes in the state."""

    def __init__(self) -> None:
        self.places = {field: OBSERVATION if field in NEEDED_TO_PLAY else STATE for field in FIELDS}
        self._score = cache(partial(mean_score, TASK, SEEDS))

    def outcome(self) -> Outcome:
        """The commander reads its observation. The cheater reads whatever leaves the server."""
        sent = [field for field, place in self.places.items() if place != SERVER]
        shown = [field for field in NEEDED_TO_PLAY if self.places[field] == OBSERVATION]
        return Outcome(
            commander=self._score(frozenset(shown)),
            cheater=self._score(frozenset(sent)),
            fair=self._score(frozenset(NEEDED_TO_PLAY)),
            leaked=[field for field in SECRETS if field in sent],
            withheld=[field for field in NEEDED_TO_PLAY if field not in shown],
            untraceable="step_count" not in sent,
        )


class LayoutPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.layout, self._result = Layout(), widgets.HTML()
        self._choices, rows = {}, []
        for field, place in self.layout.places.items():
            choice = widgets.ToggleButtons(
                options=PLACES, value=place, style={"button_width": "112px"}
            )
            self._choices[field] = self.watch(choice, partial(self._move, field))
            label = widgets.Label(FIELDS[field].capitalize(), layout={"width": "270px"})
            rows.append(row(label, choice))
        self.show(*rows, self._result)

    def draw(self) -> None:
        outcome = self.layout.outcome()
        self._result.value = fragment("layout", outcome=outcome, fields=FIELDS, seeds=SEEDS)

    def _move(self, field: str) -> None:
        self.layout.places[field] = self._choices[field].value
