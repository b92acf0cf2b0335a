"""Lesson 4."""

from functools import cache
from statistics import mean
from typing import Any

from crisisops_lite.core.episode import Episode
from crisisops_lite.core.rule import Rule
from crisisops_lite.learn import train
from crisisops_lite.measure.evaluation import rollouts, seed_range
from crisisops_lite.measure.intervals import paired_difference
from crisisops_lite.worlds.crisis.actions import Action
from crisisops_lite.worlds.crisis.commander import command
from crisisops_lite.worlds.crisis.model import Observation

from .grading import Mistake, number, require_clean, trying

TASK = "multi_zone_triage"
RIVALS = ("farmer", "idle", "random", "hasty", "clerk")
TRAINED_SCORE = 0.7
_FROM_THE_SCORE = ("progress", "waste", "score")


def waste_component(wasted: Any) -> str:
    for episode in (e for player in ("commander", "hasty", "random") for e in _played(player)[:40]):
        kinds = [event.kind for event in episode.events]
        sent, rescues = kinds.count("dispatched"), kinds.count("rescued")
        where = f"For {episode.player} on seed {episode.seed}"
        with trying(where):
            answer = number(wasted(episode.events), where)
        if answer == sent - rescues:
            continue
        if answer == rescues - sent:
            why = "Count the waste as a positive number, and let the weight carry the minus sign."
        elif answer == sent:
            why = "You counted the useful dispatches too."
        elif answer < sent - rescues:
            why = "A unit is also wasted if it is late, not needed, or still on the road."
        else:
            why = "Each rescue accounts for one dispatch."
        raise Mistake(
            f"{where}, {sent} units were sent and {rescues} rescued someone. That is "
            f"{sent - rescues} wasted, not {answer:g}. {why}"
        )
    return "It agrees with the events of 120 episodes."


def farmer_proof_rule(make_rule: Any) -> str:
    rule = _own_rule(make_rule)
    ours = [episode.rescore(rule) for episode in _played("commander")]
    for rival in RIVALS:
        theirs = [episode.rescore(rule) for episode in _played(rival)]
        if paired_difference(ours, theirs).low <= 0:
            splits = [episode.split(rule) for episode in _played(rival)]
            most = max(rule.weights, key=lambda name: mean(split[name] for split in splits))
            source = f" Its best earner is {most!r}." if mean(theirs) > 0 else ""
            raise Mistake(
                f"The {rival} player is paid {mean(theirs):.2f} and the commander {mean(ours):.2f}."
                f" The commander has to be clearly ahead.{source}"
            )
    require_clean(TASK, ["exploit_search"], rule=rule)
    return f"The commander is paid {mean(ours):.2f}. It beats five rivals, and a search for more."


def rule_that_trains(make_rule: Any) -> str:
    run = train(TASK, rule=_own_rule(make_rule))
    score = run.after["score"]
    if score >= TRAINED_SCORE:
        return f"A learner trained on your rule scores {score:.2f} on held-out seeds."
    episodes = rollouts(TASK, run.player, seed_range(100))
    kinds = [event.kind for episode in episodes for event in episode.events]
    checks, sent, rescues, flags, sitreps = (
        kinds.count(kind) / len(episodes)
        for kind in ("checked", "dispatched", "rescued", "right_flag", "published")
    )
    if sent < 1:
        why = "It has learned not to risk a dispatch. Does a rescue pay, and enough to be worth it?"
    elif sent - rescues > 0.5:
        why = "It has learned to gamble. Waste costs too little."
    else:
        why = "It rescues well. The score also counts closed false reports, and the sitrep."
    raise Mistake(
        f"The learner scores {score:.2f}, and needs {TRAINED_SCORE}. In an average episode it "
        f"makes {checks:.1f} checks, {sent:.1f} dispatches, {rescues:.1f} rescues, {flags:.1f} "
        f"right flags and {sitreps:.1f} sitreps. {why}"
    )


def _own_rule(make_rule: Any) -> Rule:
    rule = make_rule()
    if not isinstance(rule, Rule):
        raise Mistake(f"You returned {rule!r:.60}. Return a co.Rule.")
    for episode in _played("hasty")[:20]:
        deeds = [event for event in episode.events if event.kind not in _FROM_THE_SCORE]
        if rule.split(deeds) != episode.split(rule):
            raise Mistake(
                "Your rule reads the progress, waste or score events, which are the score itself. "
                "Build it from what happened."
            )
    return rule


@cache
def _played(player: str) -> list[Episode]:
    return rollouts(TASK, _clerk if player == "clerk" else player, seed_range(100))


def _clerk(view: Observation) -> Action:
    """All of the commander's checks and paperwork, and no dispatch."""
    return command(view, without=["allocate_unit"])
