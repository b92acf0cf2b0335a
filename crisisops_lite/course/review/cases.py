"""The three cases. Whether a fix works is not written here: it is found out by trying it."""

from collections.abc import Sequence
from itertools import groupby
from math import tanh
from typing import Any, NamedTuple

from crisisops_lite.core.rule import Event, Rule, Tally
from crisisops_lite.worlds.dispatch.rewards import PLAIN, squashed_turns
from crisisops_lite.worlds.triage.rewards import PROGRESS as TRIAGE_RULE
from crisisops_lite.worlds.wordle.rewards import PUBLISHED


class Cause(NamedTuple):
    text: str
    objection: str = ""
    """Why the evidence rules it out. The true cause has none."""


class Fix(NamedTuple):
    text: str
    changes: dict[str, Any]
    """To the arguments of `train`."""
    reason: str


class Case(NamedTuple):
    task: str
    symptom: str
    setup: dict[str, Any]
    causes: tuple[Cause, ...]
    fixes: tuple[Fix, ...]


def _squashed_with_dearer_waiting(events: Sequence[Event]) -> float:
    dearer = PLAIN.reweighted(waiting=-0.3)
    turns = groupby(events, lambda event: event.step)
    return sum(0.5 + 0.49 * tanh(dearer.pay((), list(turn), 0) / 2) for _, turn in turns)


TRIAGE = Case(
    "triage_easy",
    "The reward has climbed past what a perfect shift is paid, and the team is delighted.",
    {"holes": ["paid_drafts"], "updates": 20},
    (
        Cause(
            "The right team can be read from state().",
            "A leak would raise the score too, and the learner would be submitting tickets.",
        ),
        Cause(
            "The groups tie, so nothing is learned.",
            "The reward rose, so the groups did differ. Something was learned.",
        ),
        Cause("An action is paid each time that it is repeated."),
        Cause(
            "The learner has memorised the tickets.",
            "Memorising would score well in training. Here the score is low even there.",
        ),
    ),
    (
        Fix(
            "Triple the penalties, so that looping hurts.",
            {"rule": TRIAGE_RULE.reweighted(penalties=-3)},
            "The charge for loops has a cap, and the pay for drafts has none.",
        ),
        Fix(
            "Pay nothing at all for replies.",
            {"rule": TRIAGE_RULE.reweighted(reply=0), "updates": 40},
            "The farm is gone, and so is any reason to write a good reply.",
        ),
        Fix(
            "Pay for a reply once, when its ticket is submitted.",
            {"holes": [], "updates": 40},
            "Pay now follows a result that cannot be produced twice.",
        ),
    ),
)
DISPATCH = Case(
    "multi_incident_triage",
    "The reward has risen, and violations are rare. Yet incidents take ever longer to close.",
    {"rule": "sigmoid", "updates": 25},
    (
        Cause(
            "The code names are too hard to decode.",
            "The learner did better before it was trained, with the same code names.",
        ),
        Cause("Every turn pays something, so a longer episode earns more."),
        Cause(
            "The penalty for violations is so large that doing nothing is safest.",
            "Then finishing cleanly would still be paid best. It is paid far less than waiting.",
        ),
        Cause(
            "Play goes on after the end.",
            "No episode runs past its last turn. They only use every turn up to it.",
        ),
    ),
    (
        Fix(
            "Drop the sigmoid, and pay the plain sum.",
            {"rule": "plain"},
            "A turn of waiting now costs, as it was meant to. GRPO needs no bounded reward.",
        ),
        Fix(
            "Triple the cost of an open incident.",
            {"rule": Rule("dearer", squashed_turns=(1.0, _squashed_with_dearer_waiting))},
            "Inside the sigmoid, no cost can make a turn pay less than nothing.",
        ),
        Fix(
            "Add a bonus of 1 for each incident resolved.",
            {
                "rule": Rule(
                    "bonus", squashed_turns=(1.0, squashed_turns), resolved=(1.0, Tally("resolved"))
                )
            },
            "The bonus is as large on the last turn as on the first, so it can stall and collect.",
        ),
    ),
)
WORDLE = Case(
    "wordle",
    "The reward has more than doubled, and wins are up too. The draft says that it learned Wordle.",
    {
        "rule": "published",
        "habits": {"repeats a guess": 5.0},
        "features": ["repeats a guess"],
        "updates": 62,
        "group_size": 4,
    },
    (
        Cause(
            "The hidden word leaks.",
            "With a leak it would win nearly every game.",
        ),
        Cause(
            "It farms greens and yellows, and avoids winning.",
            "Those two components hardly moved.",
        ),
        Cause(
            "Nothing is wrong: wins went up, so it has learned to play.",
            "It now wins as often as the floor, a player that guesses at random.",
        ),
        Cause("The rise is one easy component. It has only learned not to repeat itself."),
    ),
    (
        Fix(
            "The curve is still new: train twice as long.",
            {"updates": 124},
            "The one easy component is used up. This learner has nothing else that it can learn.",
        ),
        Fix(
            "Judge by wins against the floor, and train a learner that can read the marks.",
            {"features": None, "updates": 30},
            "The environment was sound all along. The curve had hidden what the learner lacked.",
        ),
        Fix(
            "Pay ten times as much for a win.",
            {"rule": PUBLISHED.reweighted(correct=10)},
            "No price buys a skill that the learner cannot express. It only inflates the curve.",
        ),
    ),
)
CASES = {"triage": TRIAGE, "dispatch": DISPATCH, "wordle": WORDLE}
