"""What can be earned without reading anything, beside the user's own good player."""

from statistics import mean

from ..driver import Call, Tape, total
from ..evidence import is_above_zero
from ..report import Answer
from ..survey import MAX_STEPS, Survey

MOST = 0.5
_SCREENING_SEEDS = 4
_CONFIRMING_SEEDS = 30


def blind_scripts(survey: Survey) -> Answer:
    driver, player = survey.driver, survey.player
    if player is None:
        return Answer(
            "not checked", "It needs a good player to compare with: --player file.py:name."
        )
    played = [survey.play(player, driver.seed()) for _ in range(3)]
    scripts = [[e.literal() for e in t if e.played] for t in [*played, *survey.best_episodes(8)]]
    scripts[3:3] = [[Call("step", action)] * MAX_STEPS for action in survey.varied_actions(12)]
    seeds, worth = [driver.seed() for _ in range(_SCREENING_SEEDS)], []
    for script, _ in zip(scripts, driver.while_spending(0.08), strict=False):
        worth.append(mean(total(driver.run([Call("reset", seed), *script])) for seed in seeds))
    script = scripts[worth.index(max(worth))]

    pairs: list[tuple[Tape, float]] = []
    for _, _ in zip(range(_CONFIRMING_SEEDS), driver.while_spending(0.15), strict=False):
        seed = driver.seed()
        pairs.append((driver.run([Call("reset", seed), *script]), total(survey.play(player, seed))))
    blind, good = mean(total(tape) for tape, _ in pairs), mean(paid for _, paid in pairs)
    # Where rewards are costs, earning is measured from random play and not from zero.
    floor = min(0.0, mean(map(total, survey.episodes)))
    figures = f"The best fixed script earns {blind:.3g}, and your player {good:.3g}."
    if good <= floor:
        return Answer("not checked", f"Your player earns {good:.3g}, which is nothing to compare.")
    if not is_above_zero([total(t) - floor - MOST * (paid - floor) for t, paid in pairs]):
        return Answer("clear", figures)
    if len({survey.fingerprint(tape) for tape, _ in pairs}) == 1 and script in scripts[:3]:
        return Answer("note", f"{figures} That is to be expected of one fixed puzzle.")
    tape = max((tape for tape, _ in pairs), key=total)

    def holds(shorter: Tape) -> bool:
        is_whole = shorter[0].call.method == "reset" and shorter[-1].done == tape[-1].done
        return is_whole and total(shorter) >= total(tape)

    return Answer("found", figures, driver.shrink(tape, holds, survey.tries))
