"""Two clients at once."""

from ..driver import Call, Tape
from ..report import Answer
from ..survey import Survey
from ..target import FullError


def shared_sessions(survey: Survey) -> Answer:
    driver = survey.driver

    def own(tape: Tape) -> Tape:
        return [exchange for exchange in tape if exchange.call.session == 0]

    def is_disturbed(tape: Tape) -> bool:
        if survey.rerun:  # No run can be repeated, so compare two looks at the state.
            looks = [survey.fingerprint([e]) for e in own(tape)[-2:] if e.call.method == "state"]
            return len(set(looks)) == 2
        mine, calls = survey.fingerprint(own(tape)), [e.call for e in own(tape)]
        if not calls or calls[0].method != "reset":
            return False
        alone = survey.fingerprint(driver.run(calls, fresh=True))
        return alone != mine and alone == survey.fingerprint(driver.run(calls, fresh=True))

    found: list[Tape] = []
    try:
        for episode in [*survey.best_episodes(20), *survey.episodes[:15]]:
            if len(found) < 2 and is_disturbed(
                tape := driver.run(_interrupted(survey, episode), fresh=True)
            ):
                found.append(tape)
    except FullError:
        return Answer("note", _ONE_SESSION)
    if len(found) >= 2:
        tape = driver.shrink(found[0], is_disturbed, survey.tries)
        return Answer("found", "Calls in a second session change the first one's episode.", tape)
    if driver.target.holds_one_session:
        return Answer("note", _ONE_SESSION)
    return Answer("clear", "A second session does not disturb the first.")


def _interrupted(survey: Survey, episode: Tape) -> list[Call]:
    """An episode with the start of another, in a second session, played in the middle of it."""
    mine = [exchange.literal() for exchange in episode[:8]]
    steps = [exchange.literal() for exchange in survey.rng.choice(survey.episodes)[1:4]]
    theirs = [call._replace(session=1) for call in (Call("reset", survey.driver.seed()), *steps)]
    cut, look = survey.rng.randrange(1, max(2, len(mine))), Call("state")
    return [*mine[:cut], look, *theirs, look, *([] if survey.rerun else mine[cut:])]


_ONE_SESSION = (
    "Only one session can run at a time, so a group must play in turn. "
    "See SUPPORTS_CONCURRENT_SESSIONS and max_concurrent_envs."
)
