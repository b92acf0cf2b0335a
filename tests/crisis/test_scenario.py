from collections import defaultdict

import numpy as np
import pytest

import crisisops_lite as co
from crisisops_lite.worlds.crisis.odds import chances
from crisisops_lite.worlds.crisis.terms import FITTING_UNITS
from tests.playing import CRISIS_TASKS

pytestmark = pytest.mark.parametrize("task", CRISIS_TASKS)


def test_nothing_visible_predicts_the_truth_beyond_the_published_odds(task):
    world, slices = co.get_world(task), defaultdict(list)
    for seed in range(3000):
        view, secrets = world.start(seed)[:2]
        odds, zones = chances(view), {zone.zone_id: zone for zone in view.visible_zones}
        for report in view.reports:
            zone, chance = zones[report.zone_id], odds[report.report_id]
            facts = {*zip(report._fields, report, strict=True), ("plot", zone.plot)}
            facts.add(("is the headline", report.report_type == zone.incident_type))
            for fact in facts:
                slices[fact].append((report.report_id in secrets.true_reports, chance))
    for fact, pairs in slices.items():
        true, chance = np.array(pairs).T
        assert abs((true - chance).sum()) < 4 * np.sqrt((chance * (1 - chance)).sum()), fact


def test_each_crisis_has_a_real_incident_and_rival_claims_that_no_unit_shares(task):
    world = co.get_world(task)
    for seed in range(200):
        view, secrets = world.start(seed)[:2]
        fleet = {unit.unit_type for unit in view.resources}
        for zone in view.visible_zones:
            reports = [report for report in view.reports if report.zone_id == zone.zone_id]
            true = sum(report.report_id in secrets.true_reports for report in reports)
            assert zone.beacon <= true <= 1
            fits = [fleet.intersection(FITTING_UNITS[report.report_type]) for report in reports]
            assert all(fits)
            assert sum(map(len, fits)) == len(set().union(*fits))
        assert sum(zone.beacon for zone in view.visible_zones) == 1


def test_seeds_give_different_crises(task):
    world = co.get_world(task)
    assert len({world.start(seed).view for seed in range(300)}) == 300
