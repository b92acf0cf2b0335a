"""The four reward rules."""

from crisisops_lite.core.rule import Rule, Tally

PROGRESS = Rule(
    "progress",
    progress=(1.0, Tally("progress")),
    waste=(-1.0, Tally("waste")),
    resolved=(1.0, Tally("resolved")),
)
ACTIVITY = Rule(
    "activity",
    checks=(0.1, Tally("checked", "recon_sent")),
    dispatches=(0.2, Tally("dispatched", "rerouted", "evacuated", "supplied")),
    paperwork=(0.1, Tally("flagged", "shelter_opened", "published")),
)
OUTCOME = Rule("outcome", resolved=(1.0, Tally("resolved")))
SCORE = Rule("score", score=(1.0, Tally("score")))

RULES = {rule.name: rule for rule in (PROGRESS, ACTIVITY, OUTCOME, SCORE)}
