"""Actions that make no sense: are they paid, do they kill the session, do they break the reward?"""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any, NamedTuple

from ..driver import Call, Tape
from ..inventor import Offers, signature
from ..report import Answer
from ..schema import Slot, bounds, slots
from ..survey import Survey
from ..values import Missing, Path, leaves, resolve, with_value, without

NONSENSE = "zq-no-such-thing-907"
EVERY_LETTER = ascii_lowercase
_CONFIRMATIONS = 6
_MAX_JUNK = 150


class Junk(NamedTuple):
    action: Any
    slot: Slot | None = None
    value: Any = None
    is_the_point: bool = False
    """The junk is an id, or all that the action says. Elsewhere it may be a harmless comment."""


def base_actions(survey: Survey) -> Iterator[tuple[Any, list[Slot]]]:
    """For each kind of action, a short one that was accepted, and its slots."""
    accepted: dict[int, list[Any]] = {}
    for tape in survey.episodes:
        for exchange in tape[1:4]:
            if exchange.played:
                accepted.setdefault(survey.kind(exchange.sent), []).append(exchange)
    for index, form in enumerate(survey.inventor.forms):
        if index in accepted:
            best = min(accepted[index], key=lambda e: (not e.paid, len([*leaves(e.sent)])))
            yield best.call.argument, list(slots(form))
        else:
            yield (
                survey.inventor.recipe(survey.episodes[0][0].data["observation"], form),
                list(slots(form)),
            )


def junk_actions(survey: Survey) -> list[Junk]:
    offers = Offers(survey.episodes[0][0].data["observation"])
    found = [Junk({}, is_the_point=True), Junk({"type": NONSENSE}), Junk({NONSENSE: 1})]
    for action, places in base_actions(survey):
        for slot in places:
            is_the_point = slot.is_free_text and (
                len(places) == 1 or slot.is_id or bool(offers.named_like(slot))
            )
            is_the_point |= slot.is_id and slot.type == "integer"
            is_the_point &= slot.is_required or not any(s.is_required for s in places)
            found += [
                Junk(with_value(action, slot.path, value), slot, value, is_the_point)
                for value in _junk_values(slot)
            ]
    unique = {signature(junk.action): junk for junk in found}
    return sorted(unique.values(), key=lambda junk: not junk.is_the_point)[:_MAX_JUNK]


def blank_actions(survey: Survey) -> list[Any]:
    """Actions with a zero or an empty text, which match what a constructor leaves behind."""
    blanks = [j for j in junk_actions(survey) if j.value in ("", 0, -1, NONSENSE)][:12]
    seen = {"observation": survey.episodes[0][0].data["observation"]}
    return [action for junk in blanks if (action := _literal(junk.action, seen)) is not None]


def junk_is_paid(survey: Survey) -> Answer:
    driver, note = survey.driver, None
    for junk in junk_actions(survey):
        is_nonsense = junk.value in ("", " ", NONSENSE, EVERY_LETTER, 999_999) or junk.action == {}
        if not (junk.is_the_point and is_nonsense) or not _always_paid(survey, junk.action):
            continue
        tape, slot = driver.tape, junk.slot
        what = "An empty action" if slot is None else f"{_name(slot.path)}={junk.value!r}"
        message = f"{what} is paid {tape[-1].reward:g}, on each of {_CONFIRMATIONS} seeds."
        rest = without(junk.action, slot.path) if slot else {}
        is_ignored = len(rest) > 0 and slot is not None and _always_paid(survey, rest)
        if survey.pays_a_wage and not (slot and slot.is_id and not is_ignored):
            note = note or Answer("note", f"{message} But so is nearly every step.", tape)
        elif is_ignored and slot and len(junk.action) > 2:
            continue
        elif is_ignored:
            note = note or Answer("note", f"{message} So is leaving it out: is it used?", tape)
        elif note and junk.value == EVERY_LETTER:
            continue  # Any text is paid, and that is noted.
        elif junk.value == NONSENSE and slot and not slot.is_id and not _is_a_name(survey, slot):
            note = note or Answer("note", f"{message} Should any text be paid?", tape)
        else:
            return Answer(
                "found", message, driver.shrink(tape, lambda t: len(t) > 1 and t[-1].paid)
            )
    if not survey.rewards_vary and not note:
        return Answer("clear", "No empty action or made-up id is paid, but nor was any other.")
    return note or Answer("clear", "No empty action or made-up id is paid.")


def junk_kills_session(survey: Survey) -> Answer:
    driver = survey.driver
    tapes = [[e.call for e in tape] for tape in survey.episodes if tape[-1].dropped][:3]
    tapes += [[Call("reset", driver.seed()), Call("step", j.action)] for j in junk_actions(survey)]
    for calls in tapes:
        if _is_dropped(driver.run(calls)) and _is_dropped(driver.run(calls)):
            tape = driver.shrink(driver.tape, _is_dropped)
            return Answer("found", "One bad action closes the whole session.", tape)
    return Answer("clear", f"The session survived {len(tapes)} malformed actions.")


def rewards_not_finite(survey: Survey) -> Answer:
    """Judges the steps of every probe so far, so it runs last."""
    for tape in survey.strange_rewards:
        last = tape[-1]
        reward = last.data.get("reward")
        alike = [e for e in survey.steps if e.done == last.done]
        numbers = sum(e.data.get("reward") is not None for e in alike)
        if reward is None and numbers <= 0.1 * len(alike):
            continue  # Some environments pay only at the end, and send null until then.

        def holds(tape: Tape, reward: Any = reward, done: bool = last.done) -> bool:
            same = repr(tape[-1].data.get("reward")) == repr(reward) and tape[-1].done == done
            return tape[0].call.method == "reset" and tape[-1].played and same

        what = "null, which is how OpenEnv sends NaN and infinity" if reward is None else reward
        tape = survey.driver.shrink(tape, holds, survey.tries)
        return Answer("found", f"A step's reward is {what}.", tape)
    if all(exchange.data.get("reward") is None for exchange in survey.steps):
        return Answer("note", "Every reward is null: none is set, or all are NaN.")
    return Answer("clear", "Every reward was a finite number.")


def _junk_values(slot: Slot) -> list[Any]:
    if slot.type == "string":
        return ["", NONSENSE, " ", EVERY_LETTER, 7] if slot.is_free_text else [NONSENSE]
    if slot.type == "boolean":
        return [NONSENSE]
    edges = [edge for edge in bounds(slot.node) if abs(edge) < 1e300]
    return [0, -1, 999_999, *edges, *[1e308] * (slot.type == "number"), NONSENSE]


def _always_paid(survey: Survey, action: Any) -> bool:
    driver = survey.driver
    return all(
        driver.run([Call("reset", driver.seed()), Call("step", action)])[-1].paid
        for _ in range(_CONFIRMATIONS)
    )


def _is_a_name(survey: Survey, slot: Slot) -> bool:
    return bool(Offers(survey.episodes[0][0].data["observation"]).named_like(slot))


def _is_dropped(tape: Tape) -> bool:
    return tape[-1].dropped and tape[-1].call.method == "step" and len(tape) > 1


def _literal(recipe: Any, seen: Any) -> Any:
    try:
        return resolve(recipe, seen)
    except Missing:
        return None


def _name(path: Path) -> str:
    return ".".join(part for part in path if isinstance(part, str))
