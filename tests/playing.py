"""What several test files need in order to play."""

import json
from pathlib import Path

from hypothesis import strategies as st

import crisisops_lite as co
from crisisops_lite.worlds import dispatch, triage
from crisisops_lite.worlds.crisis import WORLDS

TRIAGE = [world.name for world in triage.WORLDS]
DISPATCH = [world.name for world in dispatch.WORLDS]
CRISIS_TASKS = [world.name for world in WORLDS]
CASES = Path(__file__).parent / "cases"
LONG_FORMS = [
    json.loads(line) for line in (CASES / "original-actions.jsonl").read_text().splitlines()
]
NOOP = {"type": "noop"}


def verify(report):
    return {"type": "verify_report", "report_id": report}


def flag(report):
    return {"type": "flag_false_alarm", "report_id": report}


def send(unit, zone):
    return {"type": "allocate_unit", "unit_id": unit, "zone_id": zone}


def publish(**lists):
    return {"type": "publish_sitrep", "payload": lists}


def started(task, seed=0, **options):
    env = co.make(task, **options)
    env.reset(seed)
    return env


def _ids(kind, most):
    return st.one_of(st.integers(1, most).map(f"{kind}-{{}}".format), st.text(max_size=3))


def _order(kind, **fields):
    return st.fixed_dictionaries({"type": st.just(kind), **fields})


_report, _zone, _unit = _ids("report", 8), _ids("zone", 5), _ids("unit", 6)
_ANY_ORDER = st.one_of(
    _order("verify_report", report_id=_report),
    _order("flag_false_alarm", report_id=_report),
    _order("allocate_unit", unit_id=_unit, zone_id=_zone),
    _order("request_recon", zone_id=_zone),
    _order("reroute_unit", unit_id=_unit),
    _order("issue_evacuation", zone_id=_zone),
    _order("open_shelter", shelter=st.fixed_dictionaries({"shelter_id": _ids("shelter", 3)})),
    _order("dispatch_supplies", destination_zone_id=_zone),
    _order("noop"),
)
_ANY_SITREP = st.builds(
    publish,
    incidents_confirmed=st.lists(_report),
    incidents_resolved=st.lists(_zone),
    unresolved_risks=st.lists(_zone),
    false_alarms_detected=st.lists(_report),
)
_postings = st.lists(
    st.fixed_dictionaries({"unit": _ids("engine", 99), "incident_id": _ids("incident", 4)}),
    max_size=3,
)
_ODD_ACTIONS = {
    "HangmanWorld": _order("guess", letter=st.text("aeinrtZ1 ", max_size=2)),
    "WordleWorld": _order("guess", word=st.text("aerZ1é", min_size=4, max_size=6)),
    "TriageWorld": _order("draft_reply", text=st.text(max_size=3)) | _order("submit_ticket"),
    "DispatchWorld": _order("orders", dispatches=_postings, recalls=_postings),
}


def arbitrary_action(data, env):
    """A candidate, to get deep into an episode, or anything that is well formed."""
    menu = env.world.candidates(env.world.observe(env.situation))
    if env.world.name not in CRISIS_TASKS:
        odd = _ODD_ACTIONS[type(co.get_world(env.world.name)).__name__]
        return data.draw(st.one_of(st.sampled_from(menu), odd))
    if data.draw(st.integers(0, 40)) == 40:
        return data.draw(_ANY_SITREP)
    return data.draw(st.one_of(st.sampled_from(menu[:-1]), _ANY_ORDER))
