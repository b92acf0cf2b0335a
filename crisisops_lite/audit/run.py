"""Running the probes on a target."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from pydantic import BaseModel

from crisisops_lite.core.env import Env
from crisisops_lite.core.errors import (
    CrisisOpsError,
    InputError,
    ServerError,
    UnsupportedError,
    look_up,
)
from crisisops_lite.core.loading import is_reference, load
from crisisops_lite.core.registry import RuleLike, get_world, is_task_file, make
from crisisops_lite.core.wire import adapter, to_json
from crisisops_lite.core.world import World

from .driver import Driver, OutOfCalls
from .examples import read_examples
from .inside.subject import Subject
from .inventor import Inventor
from .probes import INSIDE, OUTSIDE, Probe
from .report import Answer, Outcome, Report, recorded
from .survey import CannotAudit, Survey
from .target import Target, env_target, server_target

CALLS = 12_000
MIN_CALLS, MAX_CALLS = 500, 10_000_000
TIMEOUT = 10.0
_RESERVE = 0.02
"""The share of the budget that is kept back for each probe still to come."""


def audit(
    target: Any,
    *,
    actions: str | Path | Sequence[Mapping[str, Any]] = (),
    reset: Mapping[str, Any] | None = None,
    player: Callable[[Any], Any] | None = None,
    rule: RuleLike = None,
    holes: Iterable[str] = (),
    action_class: type[BaseModel] | None = None,
    probes: Iterable[str] | None = None,
    seed: int = 0,
    calls: int = CALLS,
    timeout: float = TIMEOUT,
    on_progress: Callable[[str, int], object] = lambda probe, calls: None,
) -> Report:
    """Audit a task, a `World`, a URL, an OpenEnv `Environment` class, or `"file.py:Class"`.

    Bad arguments raise. A target that fails gives a report with an `error`.
    """
    if not MIN_CALLS <= calls <= MAX_CALLS:
        raise InputError(f"The budget is {MIN_CALLS} to {MAX_CALLS:,} calls, not {calls}.")
    if not 0 < timeout <= 3600:
        raise InputError(f"The time-out is above 0 and at most 3,600 seconds, not {timeout}.")
    known = {probe.name: probe for probe in (*OUTSIDE, *INSIDE)}
    wanted = [look_up("probe", name, known) for name in (known if probes is None else probes)]
    examples = read_examples(Path(actions)) if isinstance(actions, str | Path) else to_json(actions)
    target = str(target) if isinstance(target, Path) else target
    name = target if isinstance(target, str) else _name(target)
    if isinstance(target, str) and "://" not in target and is_reference(target):
        target = load(target)
    make_env = _env_maker(target, rule, holes)
    if make_env and reset:
        raise InputError("A task takes no reset arguments. Name the task that you mean.")
    if reset and "seed" in reset:
        raise InputError("The audit chooses the seed of each reset. Set the audit's own seed.")
    if make_env and player:
        player = partial(_on_typed, player, make_env().world.observation_type)

    run = _Run(seed, on_progress)
    error = None
    try:
        outside = env_target(make_env) if make_env else _outside(target, action_class, timeout)
        inventor = Inventor(outside.schema, examples, run.rng)
        if chosen := [probe for probe in OUTSIDE if probe in wanted]:
            driver = Driver(outside, dict(reset or {}), calls, run.rng, run.count)
            run.from_outside(chosen, Survey(driver, inventor, player and partial(_ask, player)))
        for probe in INSIDE:
            if probe in wanted and make_env:
                run.probe(probe, Subject(make_env, inventor, run.rng))
    except InputError:
        raise
    except CrisisOpsError as failure:
        error = str(failure)
    except KeyboardInterrupt:
        error = "It was interrupted."
    except Exception as failure:  # A crash would exit with 1, which means findings, and lose them.
        error = f"It stopped in {run.doing} with {type(failure).__name__}: {failure}"
    done = {outcome.probe: outcome for outcome in run.outcomes}
    outcomes = [
        done.get(probe.name, Outcome(probe.name, "not checked", "The audit stopped before this."))
        for probe in known.values()
        if probe in wanted and (make_env or probe in OUTSIDE)
    ]
    if not outcomes:
        raise InputError("Those probes look inside, so they need a task or a World.")
    return Report(name, seed, run.calls, outcomes, error)


def assert_clean(target: Any, **options: Any) -> None:
    """For a test suite: fail, with the report, unless the audit ran and found nothing."""
    __tracebackhide__ = True
    report = audit(target, **options)
    if report.exit_code:
        raise AssertionError(repr(report))


class _Run:
    def __init__(self, seed: int, on_progress: Callable[[str, int], object]) -> None:
        self.rng, self._seed, self._on_progress = Random(seed), seed, on_progress
        self.outcomes: list[Outcome] = []
        self.calls, self.doing = 0, "exploring"

    def count(self) -> None:
        self.calls += 1
        self._on_progress(self.doing, self.calls)

    def from_outside(self, probes: list[Probe], survey: Survey) -> None:
        driver = survey.driver
        try:
            try:
                survey.explore()
            except OutOfCalls:
                raise CannotAudit("The budget ran out while exploring. Allow more calls.") from None
            for index, probe in enumerate(probes, start=1):
                driver.limit = int(driver.budget * (1 - _RESERVE * (len(probes) - index)))
                self.probe(probe, survey)
                driver.close()
            driver.limit += 1
            if driver.start(driver.seed()).dropped:
                raise ServerError(
                    "The target has stopped answering, so its silence proves nothing."
                )
        finally:
            driver.close()

    def probe(self, probe: Probe, subject: Survey | Subject) -> None:
        self.doing = probe.name
        self._on_progress(probe.name, self.calls)
        self.rng.seed(f"{self._seed} {probe.name}")
        try:
            answer = probe.run(subject)
        except OutOfCalls:
            answer = Answer("not checked", "The budget of calls ran out.")
        except UnsupportedError as lack:
            answer = Answer("not checked", str(lack))
        advice = probe[1:] if answer.status == "found" else ()
        tape = list(map(recorded, answer.tape))
        self.outcomes.append(Outcome(probe.name, answer.status, answer.message, tape, *advice))


def _env_maker(target: Any, rule: RuleLike, holes: Iterable[str]) -> Callable[[], Env] | None:
    is_name = isinstance(target, str) and "://" not in target
    if is_name and ":" in target and not is_task_file(target):
        raise InputError(f"{target!r} is no task and no file.py:Class. A URL starts with http://.")
    if is_name or isinstance(target, World) or World in getattr(target, "__mro__", ()):
        world = get_world(target)
        env = make(world, rule=rule, holes=holes)
        return partial(make, world, rule=env.rule, holes=env.holes)
    if rule or list(holes):
        raise InputError("A rule and holes can be set only on a task or a World.")
    return None


def _outside(target: Any, action_class: type[BaseModel] | None, timeout: float) -> Target:
    if isinstance(target, str):
        return server_target(target, timeout)
    from .class_target import class_target  # Loads openenv, which a URL does not need.

    return class_target(target, action_class, timeout)


def _on_typed(player: Callable[[Any], Any], observation_type: Any, observation: Any) -> Any:
    return player(adapter(observation_type).validate_python(observation))


def _ask(player: Callable[[Any], Any], observation: Any) -> Any:
    try:
        return to_json(player(observation))
    except Exception as error:
        raise CannotAudit(f"Your player raised {type(error).__name__}: {error}") from error


def _name(target: Any) -> str:
    return str(getattr(target, "__name__", None) or getattr(target, "name", "the target"))
