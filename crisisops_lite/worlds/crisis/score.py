"""The five-part score: from the truth at the end, and from the observation along the way.

The weighted parts add up to the *merit*. The whole of it is then multiplied by the share of
dispatches that were useful, and what that takes away is the *waste*.
"""

from collections.abc import Container, Sequence

from crisisops_lite.core.world import Score

from .actions import Sitrep
from .model import Crisis, Observation, Report, Secrets, Zone
from .terms import HARMED_SHARE, SCORE_WEIGHTS

Parts = tuple[float, float, float, float, float]
_UNDERSTANDING, _ALLOCATION, _SAFETY, _TIMELINESS, _SITREP = SCORE_WEIGHTS.values()


def score(crisis: Crisis) -> Score:
    parts, merit, waste, _ = judge(crisis.view, crisis.secrets, crisis.sitrep_accuracy)
    return Score(merit - waste, dict(zip(SCORE_WEIGHTS, parts, strict=True)))


def judge(
    view: Observation, secrets: Secrets, sitrep: float | None
) -> tuple[Parts, float, float, list[str]]:
    """The parts, merit, waste and missed zones, by the truth.

    Incidents that are still to come count too, so leaving early does not dodge them.
    """
    zones, reports = view.visible_zones, view.reports
    for surprise in secrets.surprises:
        if surprise.reports:
            zones, reports = (*zones, surprise.zone), reports + surprise.reports
    real, understood = set(), 0
    for report in reports:
        if report.report_id in secrets.true_reports:
            real.add(report.zone_id)
            understood += -1 if report.verified_status == "false_alarm" else bool(report.finding)
        elif report.verified_status == "false_alarm":
            understood += 1
    missed = [zone.zone_id for zone in zones if zone.zone_id in real and zone.status != "resolved"]
    parts, merit = _merit(view, zones, real, understood / (len(reports) or 1), sitrep or 0.0)
    useless = view.dispatches - (len(real) - len(missed))
    return parts, merit, merit * (useless / (view.dispatches or 1)), missed


def estimate(view: Observation) -> tuple[float, float]:
    """Merit and waste as far as the player can know them. Paying for these leaks nothing."""
    understood = 0
    for report in view.reports:
        if report.finding:
            understood += -1 if report.verified_status == "false_alarm" else 1
        elif report.finding is False and report.verified_status == "false_alarm":
            understood += 1
    _, merit = _merit(view, view.visible_zones, None, understood / (len(view.reports) or 1), 0.0)
    return merit, merit * (view.wasted_dispatches / (view.dispatches or 1))


def sitrep_accuracy(
    sitrep: Sitrep, zones: Sequence[Zone], reports: Sequence[Report], secrets: Secrets
) -> float:
    """Right entries less wrong ones, as a share of what a perfect sitrep would list."""
    confirmed, false = set(sitrep.incidents_confirmed), set(sitrep.false_alarms_detected)
    resolved, at_risk = set(sitrep.incidents_resolved), set(sitrep.unresolved_risks)
    real, right = set(), 0
    for report in reports:
        if report.report_id in secrets.true_reports:
            real.add(report.zone_id)
            right += report.report_id in confirmed
        else:
            right += report.report_id in false
    for zone in zones:
        if zone.zone_id in real:
            right += zone.zone_id in (resolved if zone.status == "resolved" else at_risk)
    wrong = len(confirmed) + len(false) + len(resolved) + len(at_risk) - right
    return (right - wrong) / (len(reports) + len(real)) if right > wrong else 0.0


def _merit(
    view: Observation,
    zones: Sequence[Zone],
    real: Container[str] | None,
    understanding: float,
    sitrep: float,
) -> tuple[Parts, float]:
    """With `real` None, every zone counts as real that has not been found all clear."""
    incidents = resolved = at_risk = reached = 0
    prompt, harmed = 0.0, float(view.people_harmed)
    for zone in zones:
        people = zone.population_at_risk
        if zone.status != "all_clear" if real is None else zone.zone_id in real:
            incidents += 1
            at_risk += people
        elif zone.evacuated:
            harmed += HARMED_SHARE * people
        if zone.reached_at is not None:
            resolved += 1
            reached += people
            delay = (zone.reached_at - zone.earliest_step) / view.briefing.patience
            prompt += people * min(1.0, max(0.0, 1 - delay))
    understanding = understanding if understanding > 0 else 0.0
    allocation = safety = timeliness = 0.0
    if resolved:
        allocation = resolved / incidents
        safety = (reached - harmed) / at_risk if reached > harmed else 0.0
        timeliness = prompt / at_risk
    merit = (
        _UNDERSTANDING * understanding
        + _ALLOCATION * allocation
        + _SAFETY * safety
        + _TIMELINESS * timeliness
        + _SITREP * sitrep
    )
    return (understanding, allocation, safety, timeliness, sitrep), merit
