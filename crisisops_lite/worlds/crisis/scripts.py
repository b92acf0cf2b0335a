"""Fixed scripts in shorthand, and the best that `python -m tools.search_blind` has found."""

from functools import cache

from . import actions
from .actions import Action
from .menu import open_shelter

BEST_SCRIPTS = {
    "single_zone_response": "send:1:1",
    "multi_zone_triage": "send:1:1",
    "cascading_crisis": "send:1:1",
    "multi_district_coordination": "send:1:1",
}


@cache
def parse_script(script: str) -> tuple[Action, ...]:
    return tuple(_parse_word(word) for word in script.split())


def _parse_word(word: str) -> Action:
    """`send:2:1` sends unit-2 to zone-1. `publish:a:b:c:d` has four lists such as `1,3`."""
    match word.split(":"):
        case ["wait"]:
            return actions.Noop()
        case ["verify", report]:
            return actions.VerifyReport(report_id=f"report-{report}")
        case ["flag", report]:
            return actions.FlagFalseAlarm(report_id=f"report-{report}")
        case ["send", unit, zone]:
            return actions.AllocateUnit(unit_id=f"unit-{unit}", zone_id=f"zone-{zone}")
        case ["recon", zone]:
            return actions.RequestRecon(zone_id=f"zone-{zone}")
        case ["reroute", unit]:
            return actions.RerouteUnit(unit_id=f"unit-{unit}")
        case ["evacuate", zone]:
            return actions.IssueEvacuation(zone_id=f"zone-{zone}")
        case ["open", shelter]:
            return open_shelter(f"shelter-{shelter}")
        case ["supply", zone]:
            return actions.DispatchSupplies(destination_zone_id=f"zone-{zone}")
        case ["publish", confirmed, resolved, at_risk, false]:
            sitrep = actions.Sitrep(
                incidents_confirmed=_ids("report", confirmed),
                incidents_resolved=_ids("zone", resolved),
                unresolved_risks=_ids("zone", at_risk),
                false_alarms_detected=_ids("report", false),
            )
            return actions.PublishSitrep(payload=sitrep)
    raise ValueError(f"Not a word of the script shorthand: {word!r}")


def _ids(prefix: str, numbers: str) -> tuple[str, ...]:
    return tuple(f"{prefix}-{number}" for number in numbers.split(",") if number)
