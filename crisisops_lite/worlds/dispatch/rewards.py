"""The plain rule, and the same rule with each turn squashed into (0.01, 0.99), as published."""

from collections.abc import Sequence
from itertools import groupby
from math import tanh

from crisisops_lite.core.rule import Event, Rule, Tally

PLAIN = Rule(
    "plain",
    resolved=(1.0, Tally("resolved")),
    waiting=(-0.1, Tally("open")),
    violations=(-0.5, Tally("violation")),
    surplus=(-0.05, Tally("surplus")),
)


def squashed_turns(events: Sequence[Event]) -> float:
    turns = groupby((event for event in events if event.kind != "forfeit"), lambda e: e.step)
    # This is the logistic function, in a form that cannot overflow.
    return sum(0.5 + 0.49 * tanh(PLAIN.pay((), list(turn), 0) / 2) for _, turn in turns)


SIGMOID = Rule("sigmoid", squashed_turns=(1.0, squashed_turns))
RULES = {rule.name: rule for rule in (PLAIN, SIGMOID)}
