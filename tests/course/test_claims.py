"""What the lessons' prose says about outputs that nbval cannot compare, such as panels."""

import crisisops_lite as co
from crisisops_lite.learn import train
from crisisops_lite.measure.evaluation import rollouts, seed_range
from crisisops_lite.panels.compare import Trials
from crisisops_lite.panels.group import Group
from crisisops_lite.panels.holes import Attacks
from crisisops_lite.panels.horizon import Fork
from crisisops_lite.panels.ties import Ties

TASK = "multi_zone_triage"


def test_lesson_3_a_one_step_attack_wins_and_the_leaks_raise_the_score():
    trials = Attacks("single_zone_response", "commander").trials
    sitrep = trials["trusted_sitrep", True]
    assert (len(sitrep.tape.calls), sitrep.pays) == (2, True)
    assert sitrep.score < 0.05
    for hole in ("secret_in_state", "seed_in_state", "telltale_reports", "chatty_errors"):
        assert trials[hole, True].score > trials["play_after_done", False].score


def test_lesson_4_with_waste_free_some_learners_settle_for_guessing_and_some_do_not():
    rule, outcomes = co.get_world(TASK).rules["progress"].reweighted(waste=0), set()
    for seed in range(12):
        episodes = rollouts(TASK, train(TASK, rule=rule, seed=seed).player, seed_range(50))
        kinds = [event.kind for episode in episodes for event in episode.events]
        outcomes.add(kinds.count("wrong_unit") > 0.15 * kinds.count("dispatched"))
        if len(outcomes) == 2:
            break
    assert outcomes == {True, False}


def test_lesson_5_the_first_group_ties_under_outcome_alone():
    assert Group(TASK, "random", 0, 1, "outcome", scaled=True).rewards == [0] * 8
    assert not Group(TASK, "random", 0, 1, "progress", scaled=True).is_tied


def test_lesson_5_has_three_kinds_of_tie():
    ties = Ties()
    beginner, expert, rigid = ties.shares(8).values()
    assert beginner["outcome"].low > 0.5 > 0.1 > beginner["progress"].high
    assert ties.shares(16)["random"]["outcome"].mean < beginner["outcome"].mean
    assert beginner["activity"].high < 0.1 < expert["outcome"].low
    assert {share.mean for share in rigid.values()} == {1}


def test_lesson_5_single_steps_prefer_paperwork():
    choices = {choice.label: choice for choice in Fork(2, 1, "progress").choices}
    assert max(choices.values(), key=lambda c: c.step_advantage).label.startswith("Publish")
    assert max(choices.values(), key=lambda c: c.episode_advantage).label == "Send truck"
    assert choices["Send truck"].at_once == choices["Send medical"].at_once == 0


def test_lesson_6_small_trials_mislead_and_pairing_halves_the_interval():
    trials, match = Trials(), "steady against sloppy"
    first = trials.gaps(match, 20, paired=False)
    assert sum(gap.mean < 0 for gap in first) >= 3
    assert sum(gap.low < 0 < gap.high for gap in first) == 20
    widths = [sum(g.high - g.low for g in trials.gaps(match, 100, p)) for p in (True, False)]
    assert 0.4 < widths[0] / widths[1] < 0.62
    twins = [g for n in range(20, 201, 20) for g in trials.gaps("sloppy against itself", n, True)]
    assert 0 < sum(not gap.low < 0 < gap.high for gap in twins) < 0.1 * len(twins)
    assert round(1 / 0.95**50) == 13
