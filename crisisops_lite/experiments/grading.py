"""Gathering the evidence for a report card."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from crisisops_lite.audit import audit
from crisisops_lite.audit.report import Outcome
from crisisops_lite.core.env import Env
from crisisops_lite.core.episode import Episode
from crisisops_lite.core.errors import CrisisOpsError, InputError, UnsupportedError
from crisisops_lite.core.hole import Wrapper
from crisisops_lite.core.play import play_on
from crisisops_lite.core.player import (
    RANDOM,
    Player,
    PlayerLike,
    noisy,
    resolve_player,
    usable_players,
)
from crisisops_lite.core.registry import RuleLike, TaskLike, get_world, make
from crisisops_lite.core.rule import Event, Rule, Tally
from crisisops_lite.core.world import AnyWorld
from crisisops_lite.learn.linear import GROUP_SIZE, UPDATES
from crisisops_lite.learn.linear_run import check_settings, train
from crisisops_lite.learn.run import Run
from crisisops_lite.measure.evaluation import seed_range
from crisisops_lite.measure.scoreboards import EPISODES

from . import rollouts, verdict
from .card import Card, Learning
from .rollouts import Rollouts
from .verdict import Remark
from .workers import run_jobs

GROUPS, LARGEST_GROUP = 60, 16
EXPERT_NOISE = 0.2
MAX_SEEDS = 100
_SCORE = Rule("the score", score=(1.0, Tally("the score")))


def report_card(
    rule: RuleLike = None,
    task: TaskLike = "multi_zone_triage",
    *,
    players: Sequence[PlayerLike] | None = None,
    holes: Iterable[str] = (),
    episodes: int = EPISODES,
    seeds: int = 3,
    updates: int = UPDATES,
    workers: int | None = None,
) -> Card:
    """Whom a rule ranks first, whether GRPO gets a signal from it, and what a learner does.

    `seeds` is the number of training runs. A part that the world cannot support is marked as not
    checked.
    """
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"Ask for 1 to {MAX_SEEDS} training seeds, not {seeds}.")
    check_settings(updates, GROUP_SIZE, "group")
    world = get_world(task)
    env = make(world, rule=rule, holes=holes)
    named = [players] if isinstance(players, str) else players
    seated = (
        usable_players(world)
        if named is None
        else [resolve_player(world, player) for player in named]
    )
    by_name = {player.name: player for player in seated}
    if not seated or len(by_name) < len(seated):
        raise InputError("A report card needs players, each with a name of its own.")

    played = [(s, play_on(env, p, s)) for p in seated for s in seed_range(episodes)]
    privileged = [player.name for player in seated if player.sees_secrets]
    ranking = rollouts.ranking(_table(played, env.rule), privileged)
    best = by_name[ranking["versus"].iloc[0]]
    groups = _table(_groups(env, best, seated) or played, env.rule)

    jobs: list[Callable[[], Any]] = [
        *(partial(_train, world, env.rule, env.holes, seed, updates) for seed in range(seeds)),
        partial(_train, _PaidTheScore(env.world), _SCORE, (), 0, updates),
        partial(_search, world, env.rule, env.holes),
    ]
    results = dict(run_jobs(jobs, workers))
    *runs, control, exploit = (results[index] for index in sorted(results))

    remarks, learning = [], None
    if exploit.status != "clear":
        remarks.append(
            Remark(
                "bad" if exploit.status == "found" else "not checked", "exploit", exploit.message
            )
        )
    if isinstance(control, str):
        remarks.append(Remark("not checked", "learner", control))
    else:
        learning = Learning.of(runs, control)
        remarks += verdict.on_learning(learning.runs, learning.control)
    title = f"{env.rule.name} on {world.name}" + "".join(f", with {hole}" for hole in env.holes)
    return _card(title, ranking, groups, remarks, exploit, learning)


def rollout_card(frame: pd.DataFrame, weights: Mapping[str, float] | None = None) -> Card:
    """The parts of the card that need no world, from a row for each episode.

    The columns are `group`, `player`, `score`, and one for each component.
    """
    table = Rollouts.of(frame, weights)
    return _card(
        f"{len(table.episodes):,} rollouts", rollouts.ranking(table), table, [], None, None
    )


def _card(
    title: str,
    ranking: pd.DataFrame,
    groups: Rollouts,
    later_remarks: list[Remark],
    exploit: Outcome | None,
    learning: Learning | None,
) -> Card:
    ties, inversions = rollouts.ties(groups), rollouts.inversions(groups)
    remarks = [
        *verdict.on_ranking(ranking),
        *verdict.on_ties(ties),
        *verdict.on_inversions(inversions),
        *later_remarks,
    ]
    shares = rollouts.components(groups)
    return Card(title, ranking, shares, ties, inversions, exploit, learning, remarks)


def _groups(env: Env, best: Player, seated: Sequence[Player]) -> list[tuple[int, Episode]]:
    """Groups from near where training starts, and from near where it should end."""
    if RANDOM in usable_players(env.world):
        players = [RANDOM] if best is RANDOM else [RANDOM, noisy(best, EXPERT_NOISE)]
    else:  # A player that rolls no dice ties with itself, which is no fault of the rule.
        players = [player for player in seated if _varies(env, player)]
    return [
        (index * GROUPS + number, play_on(env, player, seed, stream))
        for index, player in enumerate(players)
        for number, seed in enumerate(seed_range(GROUPS))
        for stream in range(LARGEST_GROUP)
    ]


def _varies(env: Env, player: Player) -> bool:
    pairs = ([play_on(env, player, seed, n).actions for n in (0, 1)] for seed in seed_range(GROUPS))
    return any(first != second for first, second in pairs)


def _table(played: Sequence[tuple[int, Episode]], rule: Rule) -> Rollouts:
    paid = pd.DataFrame([episode.split(rule) for _, episode in played])
    rows = [(group, episode.player, episode.score) for group, episode in played]
    episodes = pd.DataFrame(rows, columns=["group", "player", "score"])
    return Rollouts(episodes.assign(reward=paid.sum(axis=1)), paid)


def _train(world: AnyWorld, rule: Rule, holes: Sequence[str], seed: int, updates: int) -> Run | str:
    """The run, or what the world lacks for one."""
    try:
        return train(world, rule=rule, holes=holes, seed=seed, updates=updates)
    except UnsupportedError as lack:
        return str(lack)


def _search(world: AnyWorld, rule: Rule, holes: Sequence[str]) -> Outcome:
    report = audit(world, rule=rule, holes=holes, probes=["exploit_search"])
    if report.error:
        raise CrisisOpsError(report.error)
    return report.probes[0]


class _PaidTheScore(Wrapper[Any, Any, Any]):
    """Announces the score as an event, so that any world can pay it."""

    def advance(self, situation: Any, action: Any) -> tuple[Any, Sequence[Event]]:
        after, _ = self.inner.advance(situation, action)
        is_over = self.inner.is_over(after)
        return after, [Event(0, "the score", amount=self.score(after).total)] if is_over else []
