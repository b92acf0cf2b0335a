"""What each action does."""

from collections.abc import Callable
from typing import Any

from . import actions, terms
from .changes import flagged, sent
from .findings import answer_check
from .log import Reason
from .model import Shelter, Zone
from .roads import free_drone, journey, local_shelter, occupant
from .score import sitrep_accuracy
from .turn import Refusal, Turn, find


def verify(turn: Turn, order: actions.VerifyReport) -> None:
    report = find(turn.reports, order.report_id)
    if report.verified_status != "unverified" or report.answer_at is not None:
        raise Refusal(Reason.ALREADY_DONE, report.report_id)
    turn.note("checked", report.report_id)
    if delay := turn.briefing.comms_delay:
        turn.put_report(report._replace(answer_at=turn.step + delay))
    else:
        answer_check(turn, report)


def flag(turn: Turn, order: actions.FlagFalseAlarm) -> None:
    report = find(turn.reports, order.report_id)
    if report.verified_status == "false_alarm":
        raise Refusal(Reason.ALREADY_DONE, report.report_id)
    turn.put_report(flagged(report))
    turn.note("flagged", report.report_id)


def allocate(turn: Turn, order: actions.AllocateUnit) -> None:
    """A unit of the wrong type is not refused: that would do the player's reading for it."""
    unit, zone = find(turn.units, order.unit_id), find(turn.zones, order.zone_id)
    is_mutual_aid = unit.district_id != zone.district_id
    _require_time_left(turn, zone)
    if unit.unit_type == "recon_drone":
        raise Refusal(Reason.NOT_A_GROUND_UNIT, unit.unit_id)
    if unit.status != "available":
        raise Refusal(Reason.UNIT_BUSY, unit.unit_id)
    if zone.access_status == "blocked":
        raise Refusal(Reason.ZONE_BLOCKED, zone.zone_id)
    if occupant(zone, turn.units):
        raise Refusal(Reason.ZONE_OCCUPIED, zone.zone_id)
    if is_mutual_aid and turn.now < turn.briefing.mutual_aid_at:
        raise Refusal(Reason.MUTUAL_AID_LOCKED, unit.unit_id)
    turn.dispatches += 1
    turn.note("dispatched", unit.unit_id, zone.zone_id)
    if is_mutual_aid:
        turn.note("mutual_aid", unit.unit_id)
    if not zone.confirmed:
        turn.note("unverified_dispatch", zone.zone_id)
    turn.put_unit(sent(unit, zone.zone_id, turn.now + journey(unit, zone)))


def recon(turn: Turn, order: actions.RequestRecon) -> None:
    zone, drone = find(turn.zones, order.zone_id), free_drone(turn.units)
    if drone is None:
        raise Refusal(Reason.NO_DRONE, zone.zone_id)
    if zone.status == "all_clear" or (zone.confirmed and zone.access_status != "degraded"):
        raise Refusal(Reason.ALREADY_DONE, zone.zone_id)
    turn.put_unit(sent(drone, zone.zone_id, turn.now + terms.FLIGHT_STEPS))
    turn.note("recon_sent", drone.unit_id, zone.zone_id)


def reroute(turn: Turn, order: actions.RerouteUnit) -> None:
    unit = find(turn.units, order.unit_id)
    if unit.status != "blocked":
        raise Refusal(Reason.NOT_STUCK, unit.unit_id)
    turn.put_unit(sent(unit, unit.target_zone_id, turn.now + terms.DETOUR_STEPS))
    turn.note("rerouted", unit.unit_id, str(unit.target_zone_id))


def evacuate(turn: Turn, order: actions.IssueEvacuation) -> None:
    zone = find(turn.zones, order.zone_id)
    shelter = _shelter_for(turn, zone, order.destination_shelter_id)
    _require_time_left(turn, zone)
    if zone.evacuated:
        raise Refusal(Reason.ALREADY_DONE, zone.zone_id)
    if shelter.status == "closed":
        raise Refusal(Reason.SHELTER_CLOSED, shelter.shelter_id)
    if shelter.capacity_available < zone.population_at_risk:
        turn.people_harmed += int(terms.HARMED_SHARE * zone.population_at_risk)
        turn.note("no_room", zone.zone_id, shelter.shelter_id)
        return
    deadline = min(zone.deadline_steps + terms.EVACUATION_STEPS, turn.briefing.episode_cap - 1)
    turn.put_zone(zone._replace(evacuated=True, deadline_steps=deadline))
    turn.note("evacuated", zone.zone_id, shelter.shelter_id)
    take_in(turn, shelter, zone.population_at_risk)


def open_shelter(turn: Turn, order: actions.OpenShelter) -> None:
    shelter = turn.shelter(order.shelter.shelter_id)
    if shelter.status != "closed":
        raise Refusal(Reason.ALREADY_DONE, shelter.shelter_id)
    turn.put_shelter(shelter._replace(status="open"))
    turn.note("shelter_opened", shelter.shelter_id)


def supply(turn: Turn, order: actions.DispatchSupplies) -> None:
    zone = find(turn.zones, order.destination_zone_id)
    shelter = _shelter_for(turn, zone, order.destination_shelter_id)
    if shelter.supplies_until is None:
        raise Refusal(Reason.SHELTER_NOT_FULL, shelter.shelter_id)
    if turn.supply_stock == 0:
        raise Refusal(Reason.OUT_OF_STOCK, shelter.shelter_id)
    turn.supply_stock -= 1
    until = max(shelter.supplies_until, turn.now) + terms.SUPPLY_STEPS
    turn.put_shelter(shelter._replace(supplies_until=until))
    turn.note("supplied", shelter.shelter_id)


def publish(turn: Turn, order: actions.PublishSitrep) -> None:
    turn.sitrep_accuracy = sitrep_accuracy(order.payload, turn.zones, turn.reports, turn.secrets)
    turn.note("published")


def wait(turn: Turn, order: actions.Noop) -> None:
    turn.note("waited")


ORDERS: dict[str, Callable[[Turn, Any], None]] = {
    "verify_report": verify,
    "flag_false_alarm": flag,
    "allocate_unit": allocate,
    "request_recon": recon,
    "reroute_unit": reroute,
    "issue_evacuation": evacuate,
    "open_shelter": open_shelter,
    "dispatch_supplies": supply,
    "publish_sitrep": publish,
    "noop": wait,
}


def take_in(turn: Turn, shelter: Shelter, people: int) -> None:
    """A shelter that fills up starts to live on its reserve."""
    shelter = shelter._replace(capacity_available=shelter.capacity_available - people)
    if shelter.capacity_available == 0:
        dry_at = turn.step + terms.SHELTER_RESERVE_STEPS
        shelter = shelter._replace(status="full", supplies_until=dry_at)
        turn.note("shelter_full", shelter.shelter_id)
    turn.put_shelter(shelter)


def _require_time_left(turn: Turn, zone: Zone) -> None:
    if zone.status == "resolved":
        raise Refusal(Reason.ALREADY_DONE, zone.zone_id)
    if turn.now >= zone.deadline_steps:
        raise Refusal(Reason.DEADLINE_PASSED, zone.zone_id)


def _shelter_for(turn: Turn, zone: Zone, shelter_id: str | None) -> Shelter:
    if shelter_id is not None:
        return turn.shelter(shelter_id)
    if shelter := local_shelter(zone, turn.zones):
        return shelter
    raise Refusal(Reason.NO_SHELTER, zone.zone_id)
