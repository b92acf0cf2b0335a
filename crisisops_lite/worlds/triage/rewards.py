"""The sound rule. The published faults in pay are holes, since each changes what is graded when."""

from crisisops_lite.core.rule import Rule, Tally

PROGRESS = Rule(
    "progress",
    team=(1.0, Tally("team")),
    priority=(1.0, Tally("priority")),
    reply=(1.0, Tally("reply")),
    penalties=(-1.0, Tally("penalty")),
)
RULES = {PROGRESS.name: PROGRESS}
