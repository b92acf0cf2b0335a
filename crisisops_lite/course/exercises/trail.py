"""Driving a learner's version of the trail, the small OpenEnv environment of lessons 1 to 3."""

from typing import Any

from openenv.core.env_server import Action, Observation

from .grading import Mistake, trying

MARKERS = range(1, 8)
SEARCHES = 3
SEEDS = range(30)


class Search(Action):  # type: ignore[misc]
    marker: int


def started(environment: Any, seed: int) -> Any:
    with trying(f"On reset(seed={seed})"):
        env = environment()
        env.reset(seed=seed)
    return env


def search(env: Any, marker: int) -> Any:
    with trying(f"On a search at marker {marker}"):
        answer = env.step(Search(marker=marker))
    if not isinstance(answer, Observation):
        raise Mistake(f"step() returned {answer!r:.60}. It must return an observation.")
    return answer


def misses(env: Any) -> list[int]:
    return [marker for marker in MARKERS if marker != env.hiker]


def require_winnable(environment: Any) -> None:
    """Halving the trail finds the hiker every time, unless a repair has broken the game."""
    for seed in SEEDS:
        env, low, high = started(environment, seed), MARKERS[0], MARKERS[-1]
        for _ in range(SEARCHES):
            marker = (low + high) // 2
            answer = search(env, marker)
            if answer.done:
                break
            hint = getattr(answer, "hint", None)
            low, high = (marker + 1, high) if hint == "higher" else (low, marker - 1)
        if marker != env.hiker or answer.reward != 1 or not answer.done:
            raise Mistake(
                f"On seed {seed}, an honest player who follows the hints no longer finds the "
                "hiker and ends with a reward of 1. Ordinary play has to keep working."
            )
