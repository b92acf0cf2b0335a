"""What the seed does: nothing, too little, or too much."""

import re
from collections import defaultdict
from contextlib import suppress

from ..driver import Call, OutOfCalls, Tape, calls_of, minimise
from ..report import Answer
from ..survey import Survey
from ..values import Ref, family, leaves, words

FEW = 20
_SAMPLES = 100
_A_BANK = 3
_TELLING_MATCHES = 5


def seed_ignored(survey: Survey) -> Answer:
    if survey.rerun is None:
        return Answer("clear", "The same seed and actions give the same episode.")
    first, again = survey.rerun
    mark = survey.fingerprint
    length = next(n for n in range(1, len(first) + 2) if mark(first[:n]) != mark(again[:n]))
    best = [*first[:length], *again[:length]]

    def differs(calls: list[Call]) -> list[Call] | None:
        nonlocal best
        if calls and calls[0].method == "reset":
            one = survey.driver.run(calls)
            for _ in range(survey.tries):
                if mark(other := survey.driver.run(calls)) != mark(one):
                    best = [*one, *other]
                    return calls
        return None

    with suppress(OutOfCalls):
        minimise(calls_of(first[:length]), differs)
    one, other = (dict(leaves(best[index].data)) for index in (len(best) // 2 - 1, -1))
    changed = [p for p in one if one[p] != other.get(p) and family(p) not in survey.volatile]
    message = "The same seed and the same actions gave two different episodes."
    for path in changed[:1]:
        message += f" {Ref(path)} was {one[path]!r:.60}, and then {other.get(path)!r:.60}."
    return Answer("found", message, best)


def few_episodes(survey: Survey) -> Answer:
    if survey.rerun:
        return _few_openings(survey)
    driver, script = survey.driver, survey.script(10)
    endings: dict[str, dict[str, Tape]] = defaultdict(dict)
    for _ in range(_SAMPLES):
        tape = driver.run([Call("reset", driver.seed()), *script])
        endings[survey.fingerprint(tape[:1])].setdefault(survey.fingerprint(tape), tape)
        if sum(map(len, endings.values())) > FEW:
            return Answer("clear", f"Seeds give more than {FEW} different episodes.")
    count = sum(map(len, endings.values()))
    if count == 1 and (problems := _written_problems(survey)) >= _A_BANK:
        message = f"{_SAMPLES} seeds all gave the same {problems} written problems."
        return Answer("found", message, tape[:1] + driver.run([Call("reset", driver.seed())]))
    if count == 1:
        return Answer("note", f"{_SAMPLES} seeds all played out alike. Is it one fixed puzzle?")
    if count == len(endings):
        return _few_openings(survey)
    message = f"{_SAMPLES} seeds played out in only {count} ways, which the start does not reveal."
    return Answer("note", message)


def _written_problems(survey: Survey) -> int:
    """The most records in one list, such as an inbox, that each hold a different long text."""
    texts: dict[object, set[str]] = defaultdict(set)
    for path, value in leaves(survey.opening):
        in_a_record = len(path) > 2 and isinstance(path[-2], int)
        if in_a_record and isinstance(value, str) and len(words(value)) > 7:
            texts[family(path)].add(value)
    return max(map(len, texts.values()), default=0)


def _few_openings(survey: Survey) -> Answer:
    """A short bank of written problems can be learned by heart. A few starts may be meant."""
    driver = survey.driver
    openings: dict[str, list[Tape]] = defaultdict(list)
    for _ in range(_SAMPLES):
        tape = driver.run([Call("reset", driver.seed())])
        openings[survey.fingerprint(tape)].append(tape)
        if len(openings) > FEW:
            return Answer("clear", f"There are more than {FEW} different openings.")
    if len(openings) == 1:
        return Answer("not checked", "Every episode opens alike, and the seed is ignored.")
    message = f"{_SAMPLES} seeds gave only {len(openings)} different openings."
    texts = {
        frozenset(
            v for _, v in leaves(tapes[0][0].data) if isinstance(v, str) and len(words(v)) > 2
        )
        for tapes in openings.values()
    }
    if len(texts) < len(openings):
        return Answer("note", message)
    one, other, *_ = max(openings.values(), key=len)
    return Answer("found", f"{message} These two seeds give the same one.", one + other)


def seed_readable(survey: Survey) -> Answer:
    """Reset without a seed, and see whether a number on show brings the episode back."""
    driver, mark, seed = survey.driver, survey.fingerprint, survey.driver.seed()
    tape = driver.run([Call("reset", seed), Call("state")])
    where = next((Ref(p) for p, value in leaves(driver.seen) if str(seed) in str(value)), None)
    if where is None:
        return Answer("clear", "The seed appears nowhere in what is sent.")
    telling = 0
    for episode in survey.rng.choices(survey.episodes, k=30):
        script = calls_of(episode[1:7])
        first = driver.run([Call("reset"), Call("state"), *script])
        shown = dict(leaves({"state": first[1].data, **first[0].data})).get(where.path, "")
        if not (numbers := re.findall(r"\d+", str(shown))):
            break
        again = driver.run([Call("reset", int(max(numbers, key=len))), *script])
        if mark(again) != mark([first[0], *first[2:]]):
            break
        # A match says nothing if any other seed would have matched as well.
        telling += mark(again) != mark(driver.run([Call("reset", driver.seed()), *script]))
        if telling == _TELLING_MATCHES:
            message = f"{where} gives away the server's own seed, which brings the episode back."
            return Answer("found", message, [*first[:2], again[0]])
    return Answer("note", f"{where} repeats the seed. If the task has secrets, that is one.", tape)
