"""Ranges of seeds that never overlap, so that no figure is reported on what was tuned on."""

import secrets
from numbers import Integral

from .errors import InputError

TUNING = range(1_000_000)
HELD_OUT = range(1_000_000, 2_000_000)
TRAINING = range(2_000_000, 2**32)


def describe_seeds(seeds: range) -> str:
    uses = {"tuning": TUNING, "held-out": HELD_OUT, "training": TRAINING}
    met = [use for use, span in uses.items() if seeds.start < span.stop and span.start < seeds.stop]
    return f"seeds {seeds.start:,} to {seeds[-1]:,} ({' and '.join(met) or 'never used'})"


def resolve_seed(seed: object) -> int:
    """The given seed if it is valid. For None, one that is too large to find by trying."""
    if type(seed) is int and seed >= 0:
        return seed
    if seed is None:
        return secrets.randbits(63)
    if isinstance(seed, Integral) and not isinstance(seed, bool) and int(seed) >= 0:
        return int(seed)
    raise InputError(f"A seed is a whole number, 0 or more, not {seed!r}.")
