"""What the linear learner sees of each candidate action: facts from the observation alone."""

from collections.abc import Sequence

from . import actions
from .actions import Action
from .model import Observation
from .odds import chances
from .roads import journey, occupant

FEATURE_NAMES = (
    "verify",
    "verify: chance it is true",
    "verify: already certain",
    "verify: zone is urgent",
    "verify: zone is served or lost",
    "flag",
    "flag: chance it is true",
    "flag: known false",
    "send",
    "send: unit fits the zone as shown",
    "send: zone is in doubt",
    "send: sure to fit",
    "send: zone is urgent",
    "send: will be late",
    "publish",
    "publish: work remains",
    "publish: last step",
    "wait",
    "recon",
    "reroute",
    "evacuate",
    "evacuate: confirmed and cut off",
    "open shelter",
    "supply",
)
_PLAIN = {
    "noop": "wait",
    "request_recon": "recon",
    "reroute_unit": "reroute",
    "open_shelter": "open shelter",
    "dispatch_supplies": "supply",
}


def features(view: Observation, menu: Sequence[Action]) -> list[dict[str, float]]:
    now, beliefs = view.time_step, chances(view)
    zones = {zone.zone_id: zone for zone in view.visible_zones}
    units = {unit.unit_id: unit for unit in view.resources}
    zone_of = {report.report_id: zones[report.zone_id] for report in view.reports}
    urgency = {
        zone_id: 1 / max(1, zone.deadline_steps - zone.travel_steps - now)
        for zone_id, zone in zones.items()
    }
    known = {report.zone_id for report in view.reports if beliefs[report.report_id] == 1}

    def describe(action: Action) -> dict[str, float]:
        if action.type == "verify_report":
            zone = zone_of[action.report_id]
            settled = zone.status != "open" or occupant(zone, view.resources) is not None
            return {
                "verify": 1,
                "verify: chance it is true": beliefs[action.report_id],
                "verify: already certain": zone.zone_id in known,
                "verify: zone is urgent": urgency[zone.zone_id],
                "verify: zone is served or lost": settled,
            }
        if action.type == "flag_false_alarm":
            chance = beliefs[action.report_id]
            return {"flag": 1, "flag: chance it is true": chance, "flag: known false": chance == 0}
        if action.type == "allocate_unit":
            unit, zone = units[action.unit_id], zones[action.zone_id]
            fits = zone.status == "open" and unit.unit_type in zone.required_unit_types
            return {
                "send": 1,
                "send: unit fits the zone as shown": fits,
                "send: zone is in doubt": zone.zone_id not in known,
                "send: sure to fit": fits and zone.zone_id in known,
                "send: zone is urgent": urgency[zone.zone_id],
                "send: will be late": now + journey(unit, zone) > zone.deadline_steps,
            }
        if action.type == "publish_sitrep":
            return {
                "publish": 1,
                "publish: work remains": now < view.briefing.quiet_after
                or any(zone.status == "open" for zone in zones.values()),
                "publish: last step": now == view.briefing.episode_cap - 1,
            }
        if isinstance(action, actions.IssueEvacuation):
            zone = zones[action.zone_id]
            cut_off = zone.confirmed and zone.access_status == "blocked"
            return {"evacuate": 1, "evacuate: confirmed and cut off": cut_off}
        return {_PLAIN[action.type]: 1}

    return [describe(action) for action in menu]
