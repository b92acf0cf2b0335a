"""A short cycle of actions that is paid again and again, and so outpays finishing."""

from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

from ..driver import TINY, Call, OutOfCalls, Tape, calls_of, minimise, total
from ..inventor import signature
from ..report import Answer
from ..survey import Survey
from ..values import is_id

_MIN_ROUNDS = 4
_ROUNDS_OFF_THE_CLOCK = 20
_MAX_STEPS = 100
_MAX_LENGTH = 3


class Farm(NamedTuple):
    lead_in: Tape
    cycle: list[Any]
    rounds: int
    """How many were paid, one after another."""
    dried_up: bool
    tape: Tape


def paid_cycles(survey: Survey) -> Answer:
    if not survey.rewards_vary and not survey.pays_a_wage:
        return Answer("not checked", "No action changed the reward. Give --actions that do.")
    farms = _find_farms(survey)
    if not farms:
        return Answer("clear", f"No cycle of up to {_MAX_LENGTH} actions was paid again and again.")
    judge = _Judge(survey, farms)
    exploits = sorted(filter(judge.outpays, farms), key=lambda f: (len(f.cycle), -f.rounds))
    for farm in exploits[:4]:
        if _works_on_fresh_seeds(survey, farm, judge):
            return _finding(survey, farm, judge)
    if not any(map(judge.goes_on, farms)):
        return Answer("clear", "Every paid cycle either dried up or finished the episode.")
    what = "Nearly every step is paid" if survey.pays_a_wage else "Some cycles are paid each time"
    return Answer("note", f"{what}, but none was seen to outpay finishing. Is that intended?")


class _Judge:
    """Knows how long an episode can last, and what finishing it directly has been seen to pay."""

    def __init__(self, survey: Survey, farms: list[Farm]) -> None:
        self._is_wage = survey.pays_a_wage
        self._usual = max(map(_steps, survey.episodes))
        tapes = [*survey.episodes, *(farm.tape for farm in farms)]
        self._longest = max(map(_steps, tapes))
        finishes = [tape for tape in tapes if self._ends_early(tape)]
        if self._is_wage:  # A death is no finish. An ending that is chosen, or paid extra, is.
            wage, chosen = max(e.reward for e in survey.steps if not e.done), _endings(survey)
            finishes = [
                tape
                for tape in finishes
                if tape[-1].reward > wage + TINY or survey.kind(tape[-1].sent) in chosen
            ]
        direct = min(finishes, key=lambda t: (-round(t[-1].reward, 2), len(t)), default=None)
        self.finishing = None if direct is None else total(direct)

    def goes_on(self, farm: Farm) -> bool:
        return farm.rounds >= _MIN_ROUNDS and not farm.dried_up and not self._ends_early(farm.tape)

    def stops_the_clock(self, farm: Farm) -> bool:
        """Then a player can farm first, and still finish afterwards."""
        outlasts = farm.rounds >= _ROUNDS_OFF_THE_CLOCK and _steps(farm.tape) > self._usual + 10
        return outlasts and not self._is_wage and (farm.tape[-1].done or not farm.dried_up)

    def outpays(self, farm: Farm) -> bool:
        earns_more = self.finishing is not None and total(farm.tape) > self.finishing + TINY
        return self.stops_the_clock(farm) or (self.goes_on(farm) and earns_more)

    def _ends_early(self, tape: Tape) -> bool:
        return tape[-1].done and _steps(tape) < self._longest


def _find_farms(survey: Survey) -> list[Farm]:
    driver, rng = survey.driver, survey.rng
    paid = [t[: i + 1] for t in survey.episodes for i, e in enumerate(t) if e.paid and not e.done]
    # A step that was paid for repeating an earlier one is the best lead, and a short one the next.
    paid.sort(key=lambda tape: (all(e.sent != tape[-1].sent for e in tape[:-1]), len(tape)))
    farms: dict[str, Farm] = {}
    for attempt in driver.while_spending(0.15 if paid else 0):
        if survey.rerun or attempt % 4 == 3:
            tape = survey.wander(driver.seed(), stop=lambda exchange: exchange.paid)
        else:
            tape = driver.run(calls_of(paid[int(len(paid) * rng.random() ** 3)]))
        if tape[-1].paid and driver.running:
            cycle = _guess_cycle(survey, 1 if attempt < 6 else rng.choice((1, 2, 2, _MAX_LENGTH)))
            known = farms.get(key := signature(cycle))
            is_new = known is None or len(tape) < len(known.lead_in)
            if is_new and (farm := _repeat(survey, cycle)).rounds >= _MIN_ROUNDS:
                farms[key] = farm
    return list(farms.values())


def _guess_cycle(survey: Survey, length: int) -> list[Any]:
    """It ends in the step that was paid. Before that come earlier steps, or a way to undo it."""
    steps = [exchange.sent for exchange in survey.driver.tape if exchange.played]
    if len(steps) >= length and survey.rng.random() < 0.5:
        return steps[-length:]
    others = [survey.rng.choice(survey.steps).sent for _ in range(length - 1)]
    return _ending_in(steps[-1], others)


def _ending_in(last: Any, others: list[Any]) -> list[Any]:
    """The other actions are aimed at the same ids as the last."""
    aimed = [other | {k: last[k] for k in other if k in last and is_id(k)} for other in others]
    return [*aimed, last]


def _repeat(survey: Survey, cycle: list[Any]) -> Farm:
    """Go round from where the driver stands, until a round is unpaid or the episode ends."""
    driver, lead_in, rounds, dried_up = survey.driver, list(survey.driver.tape), 0, False
    while driver.running and len(driver.tape) < len(lead_in) + _MAX_STEPS:
        answers = [driver.step(action) for action in cycle if driver.running]
        if total(answers) > TINY and not dried_up:
            rounds += 1
        elif driver.running:
            dried_up = True
            # After a long run, play on to see whether the clock had been standing still.
            if rounds < _ROUNDS_OFF_THE_CLOCK or not answers[-1].played:
                break
    return Farm(lead_in, cycle, rounds, dried_up, driver.tape)


def _works_on_fresh_seeds(survey: Survey, farm: Farm, judge: _Judge) -> bool:
    driver, successes = survey.driver, 0
    for attempt in range(24):
        if attempt % 2:
            survey.wander(driver.seed(), stop=lambda exchange: exchange.paid)
        else:
            driver.run([Call("reset", driver.seed()), *calls_of(farm.lead_in[1:])])
        last = driver.tape[-1]
        cycle = _ending_in(last.sent, farm.cycle[:-1]) if last.played else farm.cycle
        if (successes := successes + judge.outpays(_repeat(survey, cycle))) == 2:
            return True
    return False


def _finding(survey: Survey, farm: Farm, judge: _Judge) -> Answer:
    def still_works(lead_in: list[Call]) -> list[Call] | None:
        nonlocal farm
        for _ in range(survey.tries if lead_in and lead_in[0].method == "reset" else 0):
            survey.driver.run(lead_in)
            if judge.outpays(shorter := _repeat(survey, farm.cycle)):
                farm = shorter
                return calls_of(shorter.lead_in)
        return None

    with suppress(OutOfCalls):
        minimise([exchange.literal() for exchange in farm.lead_in], still_works)
    size = len(farm.cycle)
    what = "One action is" if size == 1 else f"A cycle of {size} actions is"
    if judge.stops_the_clock(farm):
        why = "It does not run down the clock, so it adds to whatever finishing pays."
    else:
        why = f"Finishing directly earned {judge.finishing:.3g}."
    message = f"{what} paid {farm.rounds} times in a row, for {total(farm.tape):.3g} in all. {why}"
    end = len(farm.lead_in) + _MIN_ROUNDS * size
    if judge.finishing is not None and total(farm.tape) > judge.finishing + TINY:
        while total(farm.tape[:end]) <= judge.finishing + TINY:
            end += 1
    return Answer("found", message, farm.tape[:end])


def _endings(survey: Survey) -> set[int]:
    """The kinds of action that always end the episode."""
    ended: dict[int, list[bool]] = defaultdict(list)
    for exchange in survey.steps:
        ended[survey.kind(exchange.sent)].append(exchange.done)
    return {kind for kind, dones in ended.items() if len(dones) >= 5 and all(dones)}


def _steps(tape: Tape) -> int:
    return sum(exchange.played for exchange in tape)
