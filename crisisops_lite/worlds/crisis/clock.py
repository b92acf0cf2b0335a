"""What happens as time passes, whatever the player did."""

from . import terms
from .changes import at_depot, at_work
from .findings import answer_check, survey
from .model import Surprise, Unit, Zone
from .orders import take_in
from .roads import local_shelter, occupant
from .turn import Turn, find


def tick(turn: Turn) -> None:
    now = turn.now
    if turn.briefing.comms_delay:
        for report in turn.reports:
            # An earlier answer in this loop may have settled the whole zone.
            if report.answer_at == now and find(turn.reports, report.report_id).finding is None:
                answer_check(turn, report)
    for unit in turn.units:
        if unit.until_step == now:
            _move_on(turn, unit)
    for zone in turn.zones:
        if zone.deadline_steps == now and zone.status == "open":
            zone = zone._replace(status="overdue")
            turn.put_zone(zone)
            turn.note("overdue", zone.zone_id)
        if zone.reopens_at == now:
            turn.put_zone(zone._replace(access_status="clear", reopens_at=None))
            turn.note("road_reopened", zone.zone_id)
        if zone.shelter and zone.shelter.supplies_until == now:
            turn.people_harmed += int(terms.HARMED_SHARE * zone.shelter.capacity_total)
            turn.note("ran_dry", zone.shelter.shelter_id)
    for surprise in turn.secrets.surprises:
        if surprise.step == now:
            _SURPRISES[surprise.kind](turn, surprise)
            to_come = tuple(s for s in turn.secrets.surprises if s is not surprise)
            turn.secrets = turn.secrets._replace(surprises=to_come)


def _move_on(turn: Turn, unit: Unit) -> None:
    """A unit's journey or its work is at an end."""
    if unit.status == "en_route" and unit.target_zone_id:
        zone = survey(turn, find(turn.zones, unit.target_zone_id))
        if unit.unit_type != "recon_drone":
            _arrive(turn, unit, zone)
            return
        if zone.access_status == "degraded":
            turn.put_zone(zone._replace(access_status="clear"))
            turn.note("road_mapped", zone.zone_id)
    turn.put_unit(at_depot(unit))


def _arrive(turn: Turn, unit: Unit, zone: Zone) -> None:
    if zone.status == "all_clear":
        outcome = "nobody_there"
    elif zone.status == "overdue":
        outcome = "too_late"
    elif unit.unit_type not in zone.required_unit_types:
        outcome = "wrong_unit"
    else:
        outcome = "rescued"
        turn.put_zone(zone._replace(status="resolved", reached_at=turn.now))
    turn.wasted_dispatches += outcome != "rescued"
    turn.note(outcome, zone.zone_id, unit.unit_id)
    steps = terms.FUTILE_WORK_STEPS if outcome == "wrong_unit" else terms.WORK_STEPS
    turn.put_unit(at_work(unit, until=turn.now + steps))


def _aftershock(turn: Turn, surprise: Surprise) -> None:
    """It strikes real and false incidents alike, or it would give them away."""
    turn.note("aftershock", surprise.zone.district_id)
    for zone in turn.zones:
        if zone.district_id == surprise.zone.district_id and zone.status == "open":
            deadline = max(zone.deadline_steps - terms.AFTERSHOCK_STEPS, turn.now + 1)
            turn.put_zone(zone._replace(deadline_steps=deadline))


def _road_closure(turn: Turn, surprise: Surprise) -> None:
    zone = find(turn.zones, surprise.zone.zone_id)
    reopens_at = max(turn.now + terms.CLOSURE_STEPS, zone.reopens_at or 0)
    turn.put_zone(zone._replace(access_status="blocked", reopens_at=reopens_at))
    turn.note("road_closure", zone.zone_id)
    unit = occupant(zone, turn.units)
    if unit and unit.status == "en_route":
        turn.put_unit(unit._replace(status="blocked", until_step=None))
        turn.note("stuck", unit.unit_id, zone.zone_id)


def _shelter_overflow(turn: Turn, surprise: Surprise) -> None:
    shelter = local_shelter(surprise.zone, turn.zones)
    if shelter and shelter.status != "full":
        turn.note("shelter_overflow", shelter.shelter_id)
        take_in(turn, shelter, shelter.capacity_available)


def _new_incident(turn: Turn, surprise: Surprise) -> None:
    turn.zones += (surprise.zone,)
    turn.reports += surprise.reports
    turn.note("new_incident", surprise.zone.zone_id)


_SURPRISES = {
    "aftershock": _aftershock,
    "road_closure": _road_closure,
    "shelter_overflow": _shelter_overflow,
    "new_incident": _new_incident,
}
