"""`crisisops bench`"""

import json
from collections.abc import Iterator
from time import perf_counter
from typing import NamedTuple

import rich
import typer
from rich.table import Column, Table

from .options import Json

CARTPOLE_STEPS_ALLOWED = {
    "single_zone_response": 2,
    "multi_zone_triage": 4,
    "cascading_crisis": 4,
    "multi_district_coordination": 8,
}


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    baseline: str
    baseline_value: float
    ratio: float
    target: str
    met: bool


def bench(as_json: Json = False) -> None:
    """Measure every speed figure in the docs, each beside its baseline."""
    figures = [*_steps(), _import(), _training(), *_clicks()]
    if as_json:
        typer.echo(json.dumps([figure._asdict() for figure in figures], indent=2))
        return
    numbers = (Column(name, justify="right") for name in ("ours", "baseline", "ratio", "target"))
    table = Table(Column("", overflow="fold"), *numbers, box=None)
    for f in figures:
        table.add_row(
            f.name,
            f"{f.value:.3g} {f.unit}",
            f"{f.baseline} {f.baseline_value:.3g}",
            f"{f.ratio:.2f}",
            f.target if f.met else f"{f.target} MISSED",
        )
    rich.print(table)


def _steps() -> Iterator[Figure]:
    """The slower of random play and the commander's."""
    from crisisops_lite.measure.speed import step_cost

    for task, allowed in CARTPOLE_STEPS_ALLOWED.items():
        costs = [step_cost(task, player) for player in ("random", "commander")]
        ours, theirs, ratio = max(costs, key=lambda cost: cost.ratio)
        yield Figure(task, ours, "µs", "CartPole", theirs, ratio, f"{allowed}×", ratio <= allowed)


def _import() -> Figure:
    from crisisops_lite.measure.speed import import_seconds

    ours, theirs = import_seconds("crisisops_lite"), import_seconds("gymnasium")
    return Figure("import", ours, "s", "gymnasium", theirs, ours / theirs, "0.3 s", ours < 0.3)


def _training() -> Figure:
    from crisisops_lite.learn.linear import GROUP_SIZE, GROUPS, UPDATES
    from crisisops_lite.learn.run import train
    from crisisops_lite.measure.evaluation import rollouts

    start = perf_counter()
    train("multi_zone_triage")
    middle = perf_counter()
    rollouts("multi_zone_triage", "commander", range(UPDATES * GROUPS * GROUP_SIZE))
    ours, theirs = middle - start, perf_counter() - middle
    return Figure("linear learner", ours, "s", "playing", theirs, ours / theirs, "10 s", ours < 10)


def _clicks() -> Iterator[Figure]:
    from crisisops_lite.panels.timing import slowest_answers

    baseline, answers = slowest_answers()
    for name, ours in answers.items():
        yield Figure(
            name, ours, "ms", "1,000 episodes", baseline, ours / baseline, "250 ms", ours < 250
        )
