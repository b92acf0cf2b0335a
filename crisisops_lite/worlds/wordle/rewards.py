"""Two ways to pay for wordle. `published` is our reading of the four published components."""

from collections.abc import Sequence

from crisisops_lite.core.rule import Event, Rule, Tally

from .model import LENGTH


def greens(events: Sequence[Event]) -> float:
    return _best(events, "greens")


def yellows(events: Sequence[Event]) -> float:
    return _best(events, "yellows")


def no_repeats(events: Sequence[Event]) -> float:
    """The share of the later guesses that were new. The first cannot be a repeat."""
    guesses = [e.kind for e in events if e.kind in ("fresh", "repeated", "refused")]
    if len(guesses) < 2:
        return float(any(event.kind == "won" for event in events))
    return guesses[1:].count("fresh") / len(guesses[1:])


def _best(events: Sequence[Event], kind: str) -> float:
    return max((event.amount for event in events if event.kind == kind), default=0) / LENGTH


PROGRESS = Rule("progress", correct=(1.0, Tally("won")), greens=(0.5, greens))
PUBLISHED = Rule(
    "published",
    correct=(1.0, Tally("won")),
    greens=(0.5, greens),
    yellows=(0.25, yellows),
    no_repeats=(1.0, no_repeats),
)
RULES = {rule.name: rule for rule in (PROGRESS, PUBLISHED)}
