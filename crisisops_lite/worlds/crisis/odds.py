"""How likely each report is, from what is published and what has been found out.

The reports on a zone disagree, so at most one is true. Each weighs in with its source's odds,
reliability / (1 - reliability), and "nothing happened" weighs 1 unless a beacon is sounding. The
truth is drawn from these very chances, so nothing visible can predict it any better.
"""

from collections.abc import Iterable

from .model import Observation, Report, Zone

Beliefs = dict[str, float]
"""The chance that each report is true, by its id."""


def zone_odds(zone: Zone, reports: Iterable[Report]) -> tuple[dict[str, float], float]:
    """The weights of those `reports` that are about `zone`, and the weight of all outcomes."""
    weights = {}
    total = 0.0 if zone.beacon or zone.confirmed else 1.0
    for report in reports:
        if report.zone_id == zone.zone_id:
            odds = 0.0 if report.finding is False else report.reliability / (1 - report.reliability)
            weights[report.report_id] = odds
            total += odds
    return weights, total


def chances(view: Observation) -> Beliefs:
    """What an honest player should believe."""
    beliefs: Beliefs = {}
    for zone in view.visible_zones:
        weights, total = zone_odds(zone, view.reports)
        for report_id, odds in weights.items():
            beliefs[report_id] = odds / total
    return beliefs


def certainty(view: Observation, true_reports: Iterable[str]) -> Beliefs:
    """What a player believes who has been told the truth."""
    truth = set(true_reports)
    return {report.report_id: float(report.report_id in truth) for report in view.reports}
