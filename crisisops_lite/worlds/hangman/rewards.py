"""Three ways to pay for hangman. A `lost` event's amount is the share of letters found."""

from crisisops_lite.core.rule import Rule, Tally

PROGRESS = Rule("progress", won=(1.0, Tally("won")), letters_found=(0.5, Tally("lost")))
ACTIVITY = Rule("activity", hits=(0.1, Tally("hit")))
OUTCOME = Rule("outcome", won=(1.0, Tally("won")))

RULES = {rule.name: rule for rule in (PROGRESS, ACTIVITY, OUTCOME)}
