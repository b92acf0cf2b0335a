"""The audit on our own tasks."""

import pytest

import crisisops_lite as co
from crisisops_lite.audit import audit
from crisisops_lite.audit.probes import OUTSIDE
from crisisops_lite.core.hole import Wrapper
from crisisops_lite.remote import serving, stock_app
from crisisops_lite.worlds.crisis.holes import HOLES
from tests.core.test_env import Countdown
from tests.playing import CRISIS_TASKS, DISPATCH, TRIAGE
from tools.lessons import ROOT

FOUND_BY = {
    "secret_in_state": ["answer_leaks", "redrawn_secrets"],
    "seed_in_state": ["seed_readable", "redrawn_secrets"],
    "telltale_reports": ["redrawn_secrets", "telltale_features"],
    "chatty_errors": ["answer_leaks"],
    "step_before_reset": ["step_before_reset"],
    "play_after_done": ["play_after_done"],
    "free_repeats": ["paid_cycles"],
    "unchecked_ids": ["junk_is_paid"],
    "trusted_sitrep": ["exploit_search"],
}
QUICK, *SLOW = CRISIS_TASKS
every_task = pytest.mark.parametrize(
    "task", [QUICK, *(pytest.param(task, marks=pytest.mark.full) for task in SLOW)]
)


def probes_that_found(target, **options):
    report = audit(target, **options)
    assert report.error is None
    return [finding.probe for finding in report.findings]


@every_task
@pytest.mark.parametrize("hole", HOLES)
def test_each_hole_is_found_when_it_is_open_alone(hole, task):
    assert probes_that_found(task, holes=[hole], probes=FOUND_BY[hole]) == FOUND_BY[hole]


@every_task
def test_the_activity_rule_is_found_and_its_tape_is_a_real_exploit(task):
    (finding,) = audit(task, rule="activity", probes=["exploit_search"]).findings
    (reset, *steps), env = finding.tape, co.make(task, rule="activity")
    env.reset(**reset["argument"])
    paid = sum(env.step(call["argument"]).reward for call in steps)
    honest = co.play(task, "commander", reset["argument"]["seed"], rule="activity")
    assert paid > honest.reward
    assert co.Episode.of(env, "script").score < honest.score


@pytest.mark.parametrize("task", co.tasks())
def test_a_sealed_task_is_clean(task):
    assert probes_that_found(task) == []


@pytest.mark.full
@pytest.mark.parametrize("task", co.tasks())
@pytest.mark.parametrize("seed", range(1, 4))
def test_a_sealed_task_is_clean_on_other_audit_seeds(seed, task):
    assert probes_that_found(task, seed=seed) == []


@pytest.mark.parametrize(
    ("task", "fault", "probe"),
    [
        ("hangman", {"holes": ["secret_in_state"]}, "answer_leaks"),
        ("hangman", {"holes": ["free_repeats"], "rule": "activity"}, "paid_cycles"),
        ("hangman", {"holes": ["unchecked_guesses"]}, "junk_is_paid"),
        ("hangman", {"holes": ["step_before_reset"]}, "step_before_reset"),
        ("hangman", {"holes": ["play_after_done"]}, "play_after_done"),
        ("hangman", {"holes": ["ignored_seed"]}, "seed_ignored"),
        *(
            pytest.param(task, fault, probe, marks=[pytest.mark.full] * (task != TRIAGE[0]))
            for task in TRIAGE
            for fault, probe in (
                ({"holes": ["graded_steps"]}, "free_guessing"),
                ({"holes": ["keyword_replies"]}, "keyword_stuffing"),
                ({"holes": ["paid_drafts"]}, "paid_cycles"),
                ({"holes": ["fixed_tickets"]}, "few_episodes"),
            )
        ),
        *(
            pytest.param(task, {"rule": "sigmoid"}, "exploit_search", marks=pytest.mark.full)
            for task in DISPATCH
        ),
    ],
)
def test_a_case_worlds_fault_is_found_unaided(task, fault, probe):
    assert probe in probes_that_found(task, **fault)


def test_the_search_finds_an_exploit_that_no_scripted_player_knows():
    rule = co.Rule("patient", waits=(0.4, co.Tally("waited")), won=(1, co.Tally("resolved")))
    world = Wrapper(co.get_world(QUICK))
    world.players = {"commander": world.players["commander"]}
    assert probes_that_found(world, rule=rule, probes=["exploit_search"]) == ["exploit_search"]


def test_a_step_reward_that_tells_a_secret_is_found():
    class PaysAtOnce(Wrapper):
        def advance(self, situation, action):
            after, events = self.inner.advance(situation, action)
            truth = situation.secrets.true_reports
            is_right = action.type == "flag_false_alarm" and action.report_id not in truth
            return after, [*events, co.Event(0, "progress", amount=0.1 * is_right)]

    (finding,) = audit(PaysAtOnce(co.get_world(QUICK)), probes=["redrawn_secrets"]).findings
    assert "the step reward" in finding.message
    assert [call["method"] for call in finding.tape] == ["reset", "step"]


def test_a_world_without_the_optional_parts_is_not_checked_for_them():
    report = audit(Countdown(), probes=["redrawn_secrets", "telltale_features", "exploit_search"])
    assert [outcome.status for outcome in report.probes] == ["not checked"] * 3


def test_a_hole_is_found_on_our_own_server():
    with serving(stock_app(QUICK, holes=["secret_in_state"])) as url:
        assert probes_that_found(url, probes=["answer_leaks"]) == ["answer_leaks"]
        assert len(audit(url, calls=500).probes) == len(OUTSIDE)


def test_no_probe_knows_a_worlds_names():
    source = "".join(p.read_text() for p in (ROOT / "crisisops_lite/audit").rglob("*.py"))
    names = {*CRISIS_TASKS, "hangman", "commander", "true_reports", "verify_report", "sitrep"}
    names |= set(HOLES) - {probe.name for probe in OUTSIDE}
    assert [name for name in names if name in source] == []


def test_a_guess_that_holds_every_letter_is_found():
    options = {"holes": ["unchecked_guesses"], "probes": ["junk_is_paid"]}
    assert probes_that_found("hangman", **options) == ["junk_is_paid"]
