"""The candidate actions, from the observation alone, and how each reads on a button."""

from functools import lru_cache

from crisisops_lite.core.world import Caption

from . import actions
from .actions import Action
from .model import Crisis, Observation, Unit, Zone
from .odds import Beliefs, chances
from .roads import free_drone, journey, local_shelter, occupant

# A learner asks for the same few dozen actions a million times, and they are immutable.
_verify = lru_cache(maxsize=1024)(actions.VerifyReport)
_flag = lru_cache(maxsize=1024)(actions.FlagFalseAlarm)
_allocate = lru_cache(maxsize=1024)(actions.AllocateUnit)

_SHORT_NAMES = {
    "rescue_team": "rescue",
    "medical_unit": "medical",
    "evac_bus": "bus",
    "supply_truck": "truck",
    "recon_drone": "drone",
}


def candidates(view: Observation) -> list[Action]:
    """The orders that will not be refused, wise or not, and one sitrep of best guesses."""
    menu: list[Action] = []
    for zone in view.visible_zones:
        menu += _about_reports(view, zone)
        if zone.status != "resolved" and view.time_step < zone.deadline_steps:
            menu += _responses(view, zone)
        if zone.shelter and zone.shelter.status == "closed":
            menu.append(open_shelter(zone.shelter.shelter_id))
        if zone.shelter and zone.shelter.status == "full" and view.supply_stock:
            menu.append(actions.DispatchSupplies(destination_zone_id=zone.zone_id))
    stuck = (unit for unit in view.resources if unit.status == "blocked")
    menu += [actions.RerouteUnit(unit_id=unit.unit_id) for unit in stuck]
    return [*menu, actions.Noop(), draft_sitrep(view, chances(view))]


def most_candidates(crisis: Crisis) -> int:
    """A bound that holds for every step and seed of the task that `crisis` is the start of."""
    view, late = crisis.view, [s for s in crisis.secrets.surprises if s.reports]
    reports = len(view.reports) + sum(len(surprise.reports) for surprise in late)
    shelters = sum(bool(z.shelter) for z in (*view.visible_zones, *(s.zone for s in late)))
    # A zone offers one unit of each type, the drone included, and an evacuation.
    for_a_zone = len({unit.unit_type for unit in view.resources}) + bool(shelters)
    stuck = sum(surprise.kind == "road_closure" for surprise in crisis.secrets.surprises)
    return 2 * reports + for_a_zone * (len(view.visible_zones) + len(late)) + shelters + stuck + 2


def open_shelter(shelter_id: str) -> actions.OpenShelter:
    return actions.OpenShelter(shelter=actions.ShelterName(shelter_id=shelter_id))


def draft_sitrep(view: Observation, beliefs: Beliefs) -> actions.PublishSitrep:
    """List whatever is more likely than not."""
    danger = {zone.zone_id: 0.0 for zone in view.visible_zones}
    for report in view.reports:
        danger[report.zone_id] += beliefs[report.report_id]
    resolved = tuple(zone.zone_id for zone in view.visible_zones if zone.status == "resolved")
    sitrep = actions.Sitrep(
        incidents_confirmed=tuple(report for report, p in beliefs.items() if p > 0.5),
        incidents_resolved=resolved,
        unresolved_risks=tuple(z for z, p in danger.items() if p > 0.5 and z not in resolved),
        false_alarms_detected=tuple(report for report, p in beliefs.items() if p < 0.5),
    )
    return actions.PublishSitrep(payload=sitrep)


def sendable(view: Observation, zone: Zone) -> list[Unit]:
    """For each type of ground unit, the free one that can reach the zone soonest."""
    if zone.access_status == "blocked" or occupant(zone, view.resources):
        return []
    aid_is_open = view.time_step >= view.briefing.mutual_aid_at
    best: dict[str, Unit] = {}
    for unit in view.resources:
        may_go = aid_is_open or unit.district_id == zone.district_id
        if unit.status == "available" and unit.unit_type != "recon_drone" and may_go:
            rival = best.get(unit.unit_type)
            if rival is None or journey(unit, zone) < journey(rival, zone):
                best[unit.unit_type] = unit
    return list(best.values())


def _about_reports(view: Observation, zone: Zone) -> list[Action]:
    checks: list[Action] = []
    flags: list[Action] = []
    for report in view.reports:
        if report.zone_id == zone.zone_id and report.verified_status != "false_alarm":
            if report.verified_status == "unverified" and report.answer_at is None:
                checks.append(_verify(report_id=report.report_id))
            flags.append(_flag(report_id=report.report_id))
    if checks and free_drone(view.resources):
        checks.append(actions.RequestRecon(zone_id=zone.zone_id))
    return checks + flags


def _responses(view: Observation, zone: Zone) -> list[Action]:
    menu: list[Action] = [
        _allocate(unit_id=unit.unit_id, zone_id=zone.zone_id) for unit in sendable(view, zone)
    ]
    shelter = local_shelter(zone, view.visible_zones)
    if shelter and shelter.status != "closed" and not zone.evacuated:
        menu.append(actions.IssueEvacuation(zone_id=zone.zone_id))
    return menu


def caption(view: Observation, action: Action) -> Caption:
    zones = {zone.zone_id: zone.name for zone in view.visible_zones}
    reports = {report.report_id: zones.get(report.zone_id, "") for report in view.reports}
    units = {unit.unit_id: _SHORT_NAMES[unit.unit_type] for unit in view.resources}
    match action:
        case actions.VerifyReport(report_id=report):
            return Caption(reports.get(report, ""), f"Verify {report.replace('report-', '#')}")
        case actions.FlagFalseAlarm(report_id=report):
            return Caption(reports.get(report, ""), f"Flag {report.replace('report-', '#')}")
        case actions.AllocateUnit(unit_id=unit, zone_id=zone):
            return Caption(zones.get(zone, ""), f"Send {units.get(unit, unit)}")
        case actions.RequestRecon(zone_id=zone):
            return Caption(zones.get(zone, ""), "Fly drone")
        case actions.IssueEvacuation(zone_id=zone):
            return Caption(zones.get(zone, ""), "Evacuate")
        case actions.DispatchSupplies(destination_zone_id=zone):
            return Caption(zones.get(zone, ""), "Supply shelter")
        case actions.RerouteUnit(unit_id=unit):
            return Caption("", f"Reroute {units.get(unit, unit)}")
        case actions.OpenShelter(shelter=shelter):
            return Caption("", f"Open {shelter.shelter_id}")
        case actions.PublishSitrep():
            return Caption("", "Publish sitrep and end")
        case actions.Noop():
            return Caption("", "Wait")
