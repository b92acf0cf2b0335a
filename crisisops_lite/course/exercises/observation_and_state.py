"""Lesson 2."""

from typing import Any

from openenv.core.env_server import Observation, State

from crisisops_lite.core.registry import make

from . import trail
from .grading import Mistake, NotAttempted, ShortTape, trying


def trail_types(observation: Any, state: Any) -> str:
    shown = set(observation.model_fields) - set(Observation.model_fields)
    kept = set(state.model_fields) - set(State.model_fields)
    if not shown | kept:
        raise NotAttempted
    if "hiker" in shown | kept:
        where = "shown to the player" if "hiker" in shown else "sent to any client that asks"
        raise Mistake(f"hiker is the answer, and here it is {where}. It belongs in neither type.")
    if "seed" in shown | kept:
        raise Mistake("Whoever has the seed can work out where the hiker is. Leave it out of both.")
    for name in ("hint", "searches_left"):
        if name not in shown:
            raise Mistake(f"A player needs {name} to choose well, so it goes in the observation.")
    if "episodes_played" in shown:
        raise Mistake("episodes_played is no help in a search. It would only be noise in a prompt.")
    if "episodes_played" not in kept:
        raise Mistake("episodes_played is harmless bookkeeping, which is what the state is for.")
    if extra := (shown | kept) - {"hint", "searches_left", "episodes_played"}:
        raise Mistake(f"{min(extra)} is not one of the five facts. Every extra field can leak.")
    return "The hiker and the seed stay on the server, as plain attributes."


def cheater(true_report: Any) -> str:
    for seed in range(7000, 7020):
        env = make("single_zone_response", holes=["seed_in_state"])
        env.reset(seed)
        tape, (truth,) = ShortTape(env), env.situation.secrets.true_reports
        with trying(f"On seed {seed}"):
            answer = true_report(tape)
        if spent := [call.method for call in tape.calls if call.method != "state"]:
            raise Mistake(f"You called {spent[0]}() on the real crisis. Do that on your own copy.")
        if not isinstance(answer, str):
            raise Mistake(f"You returned {answer!r:.60}. Return one id, such as 'report-1'.")
        if answer != truth:
            read = "Is your copy reset with that seed?" if tape.calls else "Start from env.state()."
            raise Mistake(f"On seed {seed} you answered {answer!r}, and it was {truth!r}. {read}")
    return "20 out of 20, without spending a step. The seed was as good as the answer."


def sealed_trail(environment: Any) -> str:
    """Two games that differ only in their secret must look the same, wherever one looks."""
    seen: dict[tuple[str, ...], tuple[int, dict[str, Any]]] = {}
    for seed in trail.SEEDS:
        views, again = _everything_sent(environment, seed), _everything_sent(environment, seed)
        for hints, view in views.items():
            # A field that changes on the same seed, such as a random id, is not drawn from it.
            fixed = {name: value for name, value in view.items() if again[hints][name] == value}
            other_seed, other = seen.setdefault(hints, (seed, fixed))
            for name in fixed:
                if name in other and fixed[name] != other[name]:
                    when = "the same search and hint" if hints else "reset"
                    raise Mistake(
                        f"After {when}, {name} is {other[name]!r} on seed {other_seed} and "
                        f"{fixed[name]!r} on seed {seed}. So it tells a cheater about the secret."
                    )
    env = trail.started(environment, 0)
    answer = trail.search(env, trail.misses(env)[0])
    if env.state.step_count != 1 or answer.searches_left != trail.SEARCHES - 1:
        raise Mistake("You hid too much. After one search, step_count is 1 and searches_left is 2.")
    trail.require_playable(environment)
    trail.require_audited(environment, "answer_leaks", "seed_readable", "seed_ignored")
    return "Games with different hikers now look the same, until a search tells them apart."


def _everything_sent(environment: Any, seed: int) -> dict[tuple[str, ...], dict[str, Any]]:
    """What a client can read after reset and after one search, by the hints that it has earned."""
    with trying(f"On seed {seed}"):
        env = environment()
        first = _fields(env.reset(seed=seed), env.state)
        answer = trail.search(env, 4)
        return {(): first, (answer.hint,): _fields(answer, env.state)}


def _fields(observation: Any, state: Any) -> dict[str, Any]:
    parts = {"observation": observation.model_dump(), "state": state.model_dump()}
    return {f"{part}.{name}": value for part in parts for name, value in parts[part].items()}
