"""`crisisops bench`"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Annotated, NamedTuple

import rich
import typer
from rich.table import Column, Table

from crisisops_lite.core.errors import look_up

from .options import Json, names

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


def bench(
    only: Annotated[list[str] | None, typer.Option(help="Some of the parts, by commas.")] = None,
    as_json: Json = False,
) -> None:
    """Measure every speed figure in the docs, each beside its baseline."""
    parts = {
        part.__name__[1:]: part
        for part in (_steps, _server, _sessions, _import, _training, _experiments, _clicks)
    }
    chosen = [look_up("part", name, parts) for name in names(only) or parts]
    figures = [figure for part in chosen for figure in part()]
    if as_json:
        typer.echo(json.dumps([figure._asdict() for figure in figures], indent=2))
        return
    numbers = (Column(name, justify="right") for name in ("ours", "baseline", "ratio", "target"))
    table = Table(Column("", overflow="fold"), *numbers, box=None)
    for f in figures:
        table.add_row(
            f.name,
            f"{f.value:.4g} {f.unit}",
            f"{f.baseline} {f.baseline_value:.4g}",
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


def _server() -> Iterator[Figure]:
    from crisisops_lite.remote.speed import socket_speeds

    tasks = list(CARTPOLE_STEPS_ALLOWED)
    for task, (ours, theirs, ratio) in zip(tasks, socket_speeds(tasks), strict=True):
        yield Figure(
            f"{task} on /ws", ours, "steps/s", "empty", theirs, ratio, "0.6×", ratio >= 0.6
        )


def _sessions() -> Iterator[Figure]:
    from crisisops_lite.remote.speed import megabytes_after_abandoning

    few, many = megabytes_after_abandoning("multi_zone_triage", (2_000, 20_000))
    name, ratio = "20,000 abandoned episodes", many / few
    yield Figure(name, many, "MB", "2,000", few, ratio, "1.1×", ratio <= 1.1)


def _import() -> Iterator[Figure]:
    from crisisops_lite.measure.speed import import_seconds

    ours, theirs = import_seconds("crisisops_lite"), import_seconds("gymnasium")
    yield Figure("import", ours, "s", "gymnasium", theirs, ours / theirs, "0.3 s", ours < 0.3)


def _training() -> Iterator[Figure]:
    from crisisops_lite.learn import train
    from crisisops_lite.learn.linear import GROUP_SIZE, GROUPS, UPDATES
    from crisisops_lite.measure.evaluation import rollouts

    ours, seeds = _seconds(lambda: train("multi_zone_triage")), range(UPDATES * GROUPS * GROUP_SIZE)
    theirs = _seconds(lambda: rollouts("multi_zone_triage", "commander", seeds))
    yield Figure("linear learner", ours, "s", "playing", theirs, ours / theirs, "10 s", ours < 10)


def _experiments() -> Iterator[Figure]:
    from crisisops_lite.experiments import report_card, sweep
    from crisisops_lite.learn import train
    from crisisops_lite.measure.speed import rescoring_cost

    ours, theirs = _seconds(report_card), _seconds(lambda: train("multi_zone_triage"))
    yield Figure("report card", ours, "s", "one run", theirs, ours / theirs, "30 s", ours < 30)
    one, two = (_seconds(partial(sweep, seeds=8, folder=None, workers=n)) for n in (1, 2))
    yield Figure("sweep, 2 workers", two, "s", "1 worker", one, one / two, "1.7×", one / two >= 1.7)
    few, many = rescoring_cost(10_000), rescoring_cost(100_000)
    for name, unit, a, b, allowed in zip(
        ("time", "memory"), ("s", "MB"), few, many, (12, 1.1), strict=True
    ):
        label = f"100,000 episodes, {name}"
        yield Figure(label, b, unit, "10,000", a, b / a, f"{allowed}×", b / a <= allowed)


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def _clicks() -> Iterator[Figure]:
    from crisisops_lite.panels.timing import slowest_answers

    baseline, answers = slowest_answers()
    for name, ours in answers.items():
        yield Figure(
            name, ours, "ms", "1,000 episodes", baseline, ours / baseline, "250 ms", ours < 250
        )
