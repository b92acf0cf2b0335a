"""Driving a learner's version of the trail, the small OpenEnv environment of lessons 1 to 3."""

from typing import Any

from openenv.core.env_server import Action, Observation

from .grading import Mistake, require_clean, trying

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


def require_playable(environment: Any) -> None:
    """Halving the trail wins, and three misses lose, unless a repair has broken the game."""
    for seed in SEEDS:
        env, low, high = started(environment, seed), MARKERS[0], MARKERS[-1]
        for _ in range(SEARCHES):
            marker = (low + high) // 2
            answer = search(env, marker)
            if answer.done or marker == env.hiker:
                break
            hint = getattr(answer, "hint", None)
            low, high = (marker + 1, high) if hint == "higher" else (low, marker - 1)
        if marker != env.hiker:
            raise Mistake(
                f"On seed {seed}, an honest player who follows the hints misses the hiker."
            )
        if (answer.reward, answer.done) != (1, True):
            raise Mistake(
                f"An honest player who finds the hiker at {marker} gets reward={answer.reward} and "
                f"done={answer.done}. That should be 1.0 and True."
            )
    env = started(environment, 0)
    if not [search(env, marker) for marker in misses(env)[:SEARCHES]][-1].done:
        raise Mistake("After three misses, done is still False, so the searches never run out.")


def require_audited(environment: Any, *probes: str) -> None:
    require_clean(environment, list(probes), action_class=Search, calls=3_000, timeout=5)
