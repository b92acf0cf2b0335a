"""A crisis in words, for a language model. A line holds one fact, and says what it is about."""

import json
from collections.abc import Iterator

from .log import is_routine
from .model import Observation, Report, Unit, Zone

_GOAL = """\
You command an emergency centre. Get a unit that fits to every real incident before its deadline.
At most one report on a zone is true, and with a beacon exactly one is. A wasted dispatch costs \
much. Flag the false reports, and when help has arrived, end with a sitrep.
Every action takes a step. Reply with one JSON action and nothing else. The forms are:
{"type": "verify_report", "report_id": "report-N"}
{"type": "flag_false_alarm", "report_id": "report-N"}
{"type": "allocate_unit", "unit_id": "unit-N", "zone_id": "zone-N"}
{"type": "noop"}
{"type": "publish_sitrep", "payload": {"incidents_confirmed": [report ids], \
"incidents_resolved": [zone ids], "unresolved_risks": [zone ids], \
"false_alarms_detected": [report ids]}}"""
_DRONE = '{"type": "request_recon", "zone_id": "zone-N"} has a drone settle all of a zone.'
_ROADS = '{"type": "reroute_unit", "unit_id": "unit-N"} frees a blocked unit.'
_SHELTERS = """\
{"type": "open_shelter", "shelter": {"shelter_id": "shelter-N"}}
{"type": "issue_evacuation", "zone_id": "zone-N"} delays a deadline, given an open shelter.
{"type": "dispatch_supplies", "destination_zone_id": "zone-N"} keeps a full shelter going."""


def instructions(view: Observation) -> str:
    """Only the actions and terms that this task has."""
    terms = view.briefing
    extras = {
        _DRONE: any(unit.unit_type == "recon_drone" for unit in view.resources),
        _ROADS: terms.quiet_after,
        _SHELTERS: any(zone.shelter for zone in view.visible_zones) or view.supply_stock,
        f"New things can happen until step {terms.quiet_after}.": terms.quiet_after,
        f"A check is answered after {terms.comms_delay} steps.": terms.comms_delay,
        f"Units may change district from step {terms.mutual_aid_at}.": terms.mutual_aid_at,
    }
    return "\n".join([_GOAL, *(text for text, applies in extras.items() if applies)])


def prompt(view: Observation) -> str:
    districts = len({zone.district_id for zone in view.visible_zones}) > 1
    lines = [
        *(line for line in _latest(view) if not is_routine(line)),
        *(line for zone in view.visible_zones for line in _zone(zone, districts)),
        *(line for report in view.reports for line in _report(report)),
        *(line for unit in view.resources for line in _unit(unit, districts)),
    ]
    if any(zone.shelter for zone in view.visible_zones):
        lines.append(f"Supplies in stock: {view.supply_stock}.")
    return "\n".join([*lines, f"Step {view.time_step} of {view.briefing.episode_cap}."])


def _latest(view: Observation) -> list[str]:
    """The log since the last step began."""
    opening = f"Step {view.time_step}:"
    first = next((i for i, line in enumerate(view.incident_log) if line.startswith(opening)), 0)
    return list(view.incident_log[first:])


def _zone(zone: Zone, with_district: bool) -> Iterator[str]:
    facts = [f"{zone.population_at_risk} people", *[zone.district_id][:with_district]]
    facts += ["beacon"] * zone.beacon + ["evacuated"] * zone.evacuated
    yield f"{zone.zone_id} is {zone.name}: {', '.join(facts)}."
    road = zone.access_status + (f" until step {zone.reopens_at}" if zone.reopens_at else "")
    times = f"deadline {zone.deadline_steps}, travel {zone.travel_steps}"
    yield f"{zone.zone_id}: {times}, road {road}."
    if zone.status == "open":
        sure, needs = "confirmed" if zone.confirmed else "maybe", zone.required_unit_types
        yield f"{zone.zone_id} is open: {sure} {zone.incident_type}, needs {' or '.join(needs)}."
    else:
        yield f"{zone.zone_id} is {zone.status}."
    if shelter := zone.shelter:
        dry = f", dry at step {shelter.supplies_until}" if shelter.supplies_until else ""
        room = f"{shelter.status}, room for {shelter.capacity_available}{dry}"
        yield f"{shelter.shelter_id} in {zone.zone_id}: {room}."


def _report(report: Report) -> Iterator[str]:
    text = json.dumps(report.description, ensure_ascii=False)
    yield f"{report.report_id} by {report.source}, {report.reliability:.0%} reliable: {text}"
    status = {None: "unverified", True: "true", False: "false"}[report.finding]
    if report.answer_at is not None:
        status = f"answer at step {report.answer_at}"
    flag = ", flagged" * (report.verified_status == "false_alarm")
    yield f"{report.report_id} on {report.zone_id}: {report.report_type}, {status}{flag}."


def _unit(unit: Unit, with_district: bool) -> Iterator[str]:
    home = f" of {unit.district_id}" * with_district
    target = f" to {unit.target_zone_id}" if unit.target_zone_id else ""
    yield f"{unit.unit_id} {unit.unit_type}{home}: {unit.status}{target}."
    if unit.until_step is not None:
        verb = "arrives" if unit.status == "en_route" else "is free"
        yield f"{unit.unit_id} {verb} at step {unit.until_step}."
