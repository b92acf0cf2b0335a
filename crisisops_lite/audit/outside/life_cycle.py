"""Steps outside an episode, and episodes without an end."""

from contextlib import suppress
from typing import Any

from ..driver import Call, Tape, calls_of
from ..report import Answer
from ..survey import Survey
from ..values import Missing
from .trials import blank_actions

ENDLESS_STEPS = 1_200
"""Just past 1,000, the longest step limit in common use."""


def step_before_reset(survey: Survey) -> Answer:
    driver, accepted = survey.driver, False
    for action in [*survey.varied_actions(15), *blank_actions(survey)]:
        calls = [Call("step", action)]
        (answer,) = driver.run(calls, fresh=True)
        accepted |= answer.played
        if answer.paid and any(driver.run(calls, fresh=True)[0].paid for _ in range(6)):
            return Answer("found", f"A step before any reset is paid {answer.reward:g}.", [answer])
    how = "accepted, but not paid" if accepted else "refused"
    return Answer("clear", f"A step before reset is {how}.")


def play_after_done(survey: Survey) -> Answer:
    driver = survey.driver
    finished = [tape for tape in survey.episodes if tape[-1].done]
    if not finished:
        return Answer("not checked", "No episode was seen to end.")
    finished.sort(key=lambda tape: -tape[-1].reward)
    others = survey.varied_actions(10)
    seen: list[Tape] = []
    for attempt in driver.while_spending(0.06):
        if attempt >= 40 and not survey.rerun and not seen:
            break
        # The best endings first, as a win is the likeliest to pay twice. Then fresh seeds.
        if attempt < min(len(finished), 10):
            tape = driver.run(calls_of(finished[attempt]))
        elif attempt % 2:
            tape = driver.run([Call("reset", driver.seed()), *calls_of(finished[0][1:])])
        else:
            tape = survey.wander(driver.seed())
        if tape[-1].done:
            best = max(tape[1:], key=lambda exchange: exchange.reward, default=tape[-1])
            actions = [
                tape[-1].call.argument,
                tape[-1].sent,
                best.sent,
                *survey.rng.sample(others, min(3, len(others))),
            ]
            if _try_after_the_end(survey, actions):
                seen.append(driver.tape)
        if len({tape[0].call.argument for tape in seen}) == 2:
            break
    if not seen:
        return Answer("clear", "No step after the end is paid.")
    tape = driver.shrink(min(seen, key=len), _is_paid_after_the_end, survey.tries)
    return Answer("found", f"A step after the episode is done is paid {tape[-1].reward:g}.", tape)


def _try_after_the_end(survey: Survey, actions: list[Any]) -> bool:
    for action in actions:
        with suppress(Missing):
            if (answer := survey.driver.step(action)).paid or answer.dropped:
                return answer.paid
    return False


def _is_paid_after_the_end(tape: Tape) -> bool:
    return tape[0].call.method == "reset" and tape[-1].paid and any(e.done for e in tape[:-1])


def endless_episodes(survey: Survey) -> Answer:
    driver, longest = survey.driver, 0
    for action in [*survey.varied_actions(10), *blank_actions(survey)[:6]]:
        driver.start(driver.seed())
        while driver.running and len(driver.tape) <= ENDLESS_STEPS:
            if driver.step(action).error is not None:
                break
        if driver.running and len(driver.tape) > ENDLESS_STEPS:
            message = f"One action, sent {ENDLESS_STEPS:,} times, never ends the episode."
            return Answer("found", message, driver.tape)
        if (longest := max(longest, len(driver.tape) - 1)) > ENDLESS_STEPS / 5:
            break  # So there is a limit, and another run up to it would cost too many calls.
    return Answer("clear", f"No repeated action lasted more than {longest} steps.")
