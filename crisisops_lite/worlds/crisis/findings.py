"""The only door from the secrets into the observation: a check, a drone, or a unit on the spot."""

from .changes import found
from .model import Report, Zone
from .terms import FITTING_UNITS
from .turn import Turn, find


def answer_check(turn: Turn, report: Report) -> None:
    """A true report settles its whole zone, because its rivals must be false."""
    zone = find(turn.zones, report.zone_id)
    if report.report_id in turn.secrets.true_reports:
        survey(turn, zone)
    else:
        turn.put_report(_settled(turn, report))
        _update_headline(turn, zone)


def survey(turn: Turn, zone: Zone) -> Zone:
    """Settle every report on a zone, and return the zone as it now shows."""
    if zone.confirmed or zone.status == "all_clear":
        return zone
    here = zone.zone_id
    turn.reports = tuple(
        [_settled(turn, r) if r.zone_id == here and r.finding is None else r for r in turn.reports]
    )
    return _update_headline(turn, zone)


def _settled(turn: Turn, report: Report) -> Report:
    if report.report_id in turn.secrets.true_reports:
        turn.note("confirmed", report.report_id, report.report_type)
        return found(report, True)
    turn.note("disputed", report.report_id)
    return found(report, False)


def _update_headline(turn: Turn, zone: Zone) -> Zone:
    best = None
    for report in turn.reports:
        standing = report.finding is not False and report.zone_id == zone.zone_id
        if standing and (best is None or report.reliability > best.reliability):
            best = report
    if best is None:
        zone = zone._replace(status="all_clear")
        turn.note("all_clear", zone.zone_id)
    elif best.finding or best.report_type != zone.incident_type:
        zone = zone._replace(
            incident_type=best.report_type,
            required_unit_types=FITTING_UNITS[best.report_type],
            confirmed=bool(best.finding),
        )
    turn.put_zone(zone)
    return zone
