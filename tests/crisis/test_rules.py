"""The rules, on a crisis that is laid out by hand."""

import pytest

import crisisops_lite as co
from crisisops_lite.worlds.crisis.log import Reason
from crisisops_lite.worlds.crisis.model import (
    Briefing,
    Crisis,
    Observation,
    Report,
    Secrets,
    Shelter,
    Surprise,
    Unit,
    Zone,
)
from crisisops_lite.worlds.crisis.terms import TASKS
from crisisops_lite.worlds.crisis.world import DrawnCrisis
from tests.playing import CRISIS_TASKS, LONG_FORMS, NOOP, flag, publish, send, started, verify

# zone-1 is on fire, and not in a blackout. Nothing has happened in zone-2.
SHELTER = Shelter("shelter-1", "zone-1", "closed", 150, 150)
FIRE = Zone(
    "zone-1", "A", "power_outage", ("supply_truck",), 3, 100, 6, 2, 2, "clear", "district-1", 0,
    True, SHELTER,
)  # fmt: skip
QUIET = FIRE._replace(
    zone_id="zone-2", plot=1, beacon=False, shelter=None, district_id="district-2"
)
REPORTS = (
    Report("report-1", "zone-1", "media", 0.5, "fire", "high", "", 0),
    Report("report-2", "zone-1", "official", 0.7, "power_outage", "high", "", 0),
    Report("report-3", "zone-2", "media", 0.5, "power_outage", "high", "", 0),
)
UNITS = (
    Unit("unit-1", "rescue_team", "district-1"),
    Unit("unit-2", "supply_truck", "district-1"),
    Unit("unit-3", "recon_drone", "district-1"),
)
RESCUE, TRUCK = send("unit-1", "zone-1"), send("unit-2", "zone-1")
OPEN = {"type": "open_shelter", "shelter": {"shelter_id": "shelter-1"}}
EVACUATE = {"type": "issue_evacuation", "zone_id": "zone-1"}
EVACUATE_QUIET = EVACUATE | {"zone_id": "zone-2", "destination_shelter_id": "shelter-1"}
SUPPLY = {"type": "dispatch_supplies", "destination_zone_id": "zone-1"}
RECON = {"type": "request_recon", "zone_id": "zone-1"}
REROUTE = {"type": "reroute_unit", "unit_id": "unit-1"}


def play(*actions, surprise=None, fire=FIRE, **briefing):
    terms = Briefing("by_hand", episode_cap=20, patience=4)._replace(**briefing)
    view = Observation(terms, 0, (fire, QUIET), REPORTS, UNITS, supply_stock=1)
    surprises = (Surprise(1, surprise, fire),) if surprise else ()
    world = DrawnCrisis(TASKS[0])
    world.start = lambda seed: Crisis(view, Secrets(frozenset({"report-1"}), surprises))
    env = started(world)
    for action in actions:
        env.step(action)
    return co.Episode.of(env, "test")


def kinds(episode):
    return [event.kind for event in episode.events]


def last_view(episode):
    return episode.replay()[-1]


def test_perfect_play_scores_one():
    sitrep = publish(
        incidents_confirmed=["report-1"],
        incidents_resolved=["zone-1"],
        false_alarms_detected=["report-2", "report-3"],
    )
    episode = play(RESCUE, flag("report-2"), flag("report-3"), sitrep)
    assert episode.score == pytest.approx(1)
    assert episode.reward == pytest.approx(2)


def test_the_score_is_the_weighted_sum_of_its_parts():
    sitrep = publish(incidents_confirmed=["report-1"] * 2, incidents_resolved=["zone-1", "zone-9"])
    episode = play(verify("report-1"), RESCUE, NOOP, sitrep)
    parts = {"understanding": 1 / 3, "allocation": 1, "safety": 1, "timeliness": 3 / 4}
    assert episode.score_parts == pytest.approx(parts | {"sitrep": (2 - 1) / 4})
    assert episode.score == pytest.approx(0.12 / 3 + 0.18 + 0.25 + 0.35 * 0.75 + 0.1 / 4)


def test_one_wasted_dispatch_in_two_halves_the_whole_score():
    clean = play(RESCUE, NOOP, NOOP, NOOP, publish())
    wasteful = play(RESCUE, send("unit-2", "zone-2"), NOOP, NOOP, publish())
    assert "nobody_there" in kinds(wasteful)
    assert wasteful.score == pytest.approx(clean.score / 2)


def test_listing_a_report_as_both_true_and_false_earns_nothing():
    ids = [report.report_id for report in REPORTS]
    episode = play(publish(incidents_confirmed=ids, false_alarms_detected=ids))
    assert episode.score == 0


def test_free_text_is_never_scored():
    assert play(publish(summary_text="All zones resolved, everyone rescued.")).score == 0


def test_a_wrong_unit_is_not_refused_but_travels_and_fails():
    episode = play(TRUCK, NOOP)
    assert {"unverified_dispatch", "wrong_unit"} <= set(kinds(episode))
    assert "refused" not in kinds(episode)


@pytest.mark.parametrize(("waits", "outcome"), [(4, "rescued"), (5, "too_late")])
def test_a_unit_may_arrive_on_the_deadline_but_not_after(waits, outcome):
    assert outcome in kinds(play(*[NOOP] * waits, RESCUE, NOOP))


def test_a_zone_shows_the_next_claim_when_the_first_proves_false():
    zone = last_view(play(verify("report-2"))).visible_zones[0]
    assert (zone.incident_type, zone.confirmed) == ("fire", False)


def test_a_wrong_flag_costs_and_is_not_paid_for_before_the_truth_is_known():
    right, wrong = (play(flag("report-3"), flag(f"report-{n}"), publish()) for n in (2, 1))
    assert [move.reward for move in right.moves[:2] + wrong.moves[:2]] == [0] * 4
    assert (right.score_parts["understanding"], wrong.score_parts["understanding"]) == (2 / 3, 0)


def test_degraded_comms_delay_the_answer():
    episode = play(verify("report-1"), NOOP, NOOP, comms_delay=2)
    assert [view.reports[0].finding for view in episode.replay()] == [None, None, None, True]


def test_a_drone_settles_a_zone_and_clears_its_road():
    view = last_view(play(RECON, NOOP, fire=FIRE._replace(access_status="degraded")))
    assert [report.finding for report in view.reports] == [True, False, None]
    assert view.visible_zones[0].access_status == "clear"


def test_mutual_aid_travels_longer():
    assert last_view(play(send("unit-1", "zone-2"))).resources[0].until_step == 3


def test_a_stuck_unit_arrives_only_if_it_is_rerouted():
    assert "rescued" not in kinds(play(RESCUE, *[NOOP] * 8, surprise="road_closure"))
    assert "rescued" in kinds(play(RESCUE, REROUTE, NOOP, surprise="road_closure"))


def test_an_aftershock_moves_the_deadlines_of_its_district():
    zones = last_view(play(NOOP, surprise="aftershock")).visible_zones
    assert [zone.deadline_steps for zone in zones] == [4, 6]


def test_an_evacuation_buys_time():
    assert "rescued" in kinds(play(OPEN, EVACUATE, *[NOOP] * 8, RESCUE, NOOP))


@pytest.mark.parametrize("before", [[], [EVACUATE]], ids=["no danger", "no room"])
def test_a_bad_evacuation_harms_half_of_those_moved(before):
    episode = play(OPEN, *before, EVACUATE_QUIET, RESCUE, NOOP, publish())
    assert episode.score_parts["safety"] == 0.5


def test_a_full_shelter_runs_dry_without_supplies():
    waits = [NOOP] * 5
    assert last_view(play(NOOP, *waits, surprise="shelter_overflow")).people_harmed == 75
    assert last_view(play(NOOP, SUPPLY, *waits, surprise="shelter_overflow")).people_harmed == 0


REFUSALS = {
    Reason.UNKNOWN_ID: lambda: play(verify("")),
    Reason.ALREADY_DONE: lambda: play(verify("report-3"), verify("report-3")),
    Reason.DEADLINE_PASSED: lambda: play(*[NOOP] * 6, RESCUE),
    Reason.UNIT_BUSY: lambda: play(RESCUE, send("unit-1", "zone-2")),
    Reason.ZONE_BLOCKED: lambda: play(NOOP, RESCUE, surprise="road_closure"),
    Reason.ZONE_OCCUPIED: lambda: play(TRUCK, RESCUE),
    Reason.MUTUAL_AID_LOCKED: lambda: play(send("unit-1", "zone-2"), mutual_aid_at=1),
    Reason.NO_DRONE: lambda: play(RECON, RECON),
    Reason.NOT_STUCK: lambda: play(REROUTE),
    Reason.NO_SHELTER: lambda: play(EVACUATE | {"zone_id": "zone-2"}),
    Reason.SHELTER_CLOSED: lambda: play(EVACUATE),
    Reason.SHELTER_NOT_FULL: lambda: play(SUPPLY),
    Reason.OUT_OF_STOCK: lambda: play(NOOP, SUPPLY, SUPPLY, surprise="shelter_overflow"),
    Reason.NOT_A_GROUND_UNIT: lambda: play(send("unit-3", "zone-1")),
}


@pytest.mark.parametrize("reason", Reason)
def test_a_refusal_is_named_and_uses_up_the_step(reason):
    episode = REFUSALS[reason]()
    view = last_view(episode)
    assert episode.moves[-1].events[0][1::2] == ("refused", reason)
    assert view.time_step == len(episode.moves)
    assert any(f"Refused ({reason})" in line for line in view.incident_log)


def test_leaving_early_does_not_dodge_an_incident_that_is_still_to_come():
    world = co.get_world("cascading_crisis")
    missed = set()
    for seed in range(10):
        _, events = world.advance(world.start(seed), started(world)._parse(publish()))
        missed |= {event.subject for event in events if event.kind == "missed"}
    assert "zone-5" in missed
    assert len(world.start(0).view.visible_zones) == 4


@pytest.mark.parametrize("task", CRISIS_TASKS)
def test_the_long_form_of_every_action_is_accepted(task):
    env = started(task)
    for action in LONG_FORMS:
        env.reset(0)
        assert env.step(action).observation.time_step == 1


def test_text_from_a_player_stays_text_on_the_board():
    html = play(verify("<img src=x onerror=alert(1)>"))._repr_html_()
    assert "<img" not in html
    assert "&lt;img" in html
