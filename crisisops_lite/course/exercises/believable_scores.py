"""Lesson 6."""

import math
from typing import Any

import numpy as np

from crisisops_lite.measure.intervals import mean_interval

from .grading import Mistake, number, trying

Z = 1.96


def interval(function: Any) -> str:
    for scores in (np.array([0.0, 0.2, 0.9, 0.5, 0.45, 0.1]), np.linspace(0.3, 0.9, 41) ** 2):
        where = f"For the {len(scores)} scores that begin {scores[:4].round(2).tolist()}"
        with trying(where):
            answer = function(scores.copy())
        std, n = scores.std(ddof=1), len(scores)
        slips = {
            "That is the spread of single episodes. Divide by the square root of n.": Z * std,
            "You divided by n. The error shrinks only with its square root.": Z * std / n,
            "That is one standard error, which holds the truth 68% of the time.": std / n**0.5,
            "You used the population std. Pass ddof=1.": Z * scores.std() / n**0.5,
        }
        _compare(answer, scores, slips, where)
    return "To halve its width, you need four times the episodes."


def paired_gap(function: Any) -> str:
    first, second = np.array([0.9, 0.1, 0.6, 0.35, 0.8]), np.array([0.8, 0.05, 0.4, 0.35, 0.7])
    for a, b in ((first, second), (second[:4], first[:4] ** 2)):
        where = f"For first {a.round(2).tolist()} and second {b.round(2).tolist()}"
        with trying(where):
            answer = function(a.copy(), b.copy())
        errors = [float(values.std(ddof=1)) / len(a) ** 0.5 for values in (a, b)]
        unpaired = "That treats the two as strangers. Subtract seed by seed first."
        slips = {
            unpaired: Z * math.hypot(*errors),
            f"{unpaired} Do not add the margins.": Z * sum(errors),
            f"{unpaired} Do not subtract the bounds.": Z * (errors[0] - errors[1]),
        }
        _compare(answer, a - b, slips, where)
    return "The luck of the seed is in both scores, so the subtraction takes it out."


def seeds_needed(function: Any) -> str:
    for std, gap in ((0.3, 0.05), (0.25, 0.11), (0.13, 0.01)):
        where = f"For a std of {std} and a gap of {gap}"
        with trying(where):
            answer = number(function(std, gap), where)
        exact = (2.8 * std / gap) ** 2
        if answer != int(answer) and math.isclose(answer, exact, rel_tol=0.01):
            raise Mistake(f"{where} you got {answer:g}. Round up to a whole number of seeds.")
        if not math.ceil(exact) <= answer <= exact * 1.01 + 3:
            slips = {
                "You solved for the square root of n. Square it.": 2.8 * std / gap,
                "With 1.96, a real gap is found only half the time.": (Z * std / gap) ** 2,
                "Round up, not down.": math.floor(exact),
            }
            why = next((k for k, v in slips.items() if abs(answer - v) <= 1), "Solve for n again.")
            raise Mistake(f"{where} it takes {math.ceil(exact)} seeds, not {answer:g}. {why}")
    return "Work this out before the run. A gap half as wide needs four times the seeds."


def _compare(answer: Any, values: Any, slips: dict[str, float], where: str) -> None:
    """Student's t is as right as 1.96, and so is a round 2."""
    if not isinstance(answer, tuple | list | np.ndarray) or np.shape(answer) != (2,):
        raise Mistake(f"{where} you returned {answer!r:.60}. Return two numbers: low, high.")
    low, high = (number(bound, where) for bound in answer)
    centre, margin = (low + high) / 2, (high - low) / 2
    mean, error = values.mean(), values.std(ddof=1) / len(values) ** 0.5
    right = (Z * error, 2 * error, mean_interval(values).high - mean)
    if not math.isclose(centre, mean, abs_tol=1e-6):
        flipped = " It is first less second." if math.isclose(centre, -mean) else ""
        raise Mistake(f"{where} the centre should be {mean:.3f}, not {centre:.3f}.{flipped}")
    if not any(math.isclose(margin, value, rel_tol=1e-3) for value in right):
        slips = slips | {"Return the low bound first.": -Z * error}
        why = next((k for k, v in slips.items() if math.isclose(margin, v, rel_tol=0.03)), "")
        raise Mistake(f"{where} the margin should be {Z * error:.3f}, not {margin:.3f}. {why}")
