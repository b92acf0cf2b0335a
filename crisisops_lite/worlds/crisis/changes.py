"""How reports and units change. There are few of either, so each change is worked out once."""

from functools import lru_cache

from .model import Report, Unit

_remembered = lru_cache(maxsize=2**13)


@_remembered
def found(report: Report, is_true: bool) -> Report:
    status = report.verified_status
    if status == "unverified":
        status = "verified" if is_true else "disputed"
    return report._replace(verified_status=status, finding=is_true, answer_at=None)


@_remembered
def flagged(report: Report) -> Report:
    return report._replace(verified_status="false_alarm")


@_remembered
def sent(unit: Unit, zone_id: str | None, arrival: int) -> Unit:
    return unit._replace(status="en_route", target_zone_id=zone_id, until_step=arrival)


@_remembered
def at_work(unit: Unit, until: int) -> Unit:
    return unit._replace(status="assigned", current_zone_id=unit.target_zone_id, until_step=until)


@_remembered
def at_depot(unit: Unit) -> Unit:
    return Unit(unit.unit_id, unit.unit_type, unit.district_id)
