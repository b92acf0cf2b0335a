"""Random play, to learn what is normal here. The outside probes all start from it."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from crisisops_lite.core.errors import CrisisOpsError

from .driver import Call, Driver, Exchange, Tape, calls_of, total
from .inventor import Inventor, signature
from .schema import Node
from .values import Path, family, key_of, leaves, resolve_or_none

MAX_STEPS = 60
SHARE = 0.15
_MAX_PLAYER_STEPS = 1_000
_REPEAT_CHANCE = 0.12
_CHANGING_KEY = re.compile(
    r"(^|_)(id|uuid|time|timestamp|at|elapsed|duration|latency|episodes?)(_|$)"
)
_CHANGING_VALUE = re.compile(r"[0-9a-f]{8}-?[0-9a-f]{4}|\d\d:\d\d:\d\d")


class CannotAudit(CrisisOpsError):
    pass


class Survey:
    def __init__(self, driver: Driver, inventor: Inventor, player: Callable[[Any], Any] | None):
        self.driver, self.inventor, self.player, self.rng = driver, inventor, player, driver.rng
        self.episodes: list[Tape] = []
        self.strange_rewards: list[Tape] = []
        self.volatile: set[Path] = set()
        self.rerun: tuple[Tape, Tape] | None = None
        """Two plays of one seed that came out differently."""
        driver.witness = self._witness

    def explore(self) -> None:
        driver = self.driver
        if (first := driver.start(driver.seed())).error is not None:
            raise CannotAudit(f"reset() failed: {first.error:.300} Does it need reset arguments?")
        self.opening = first.data.get("observation")
        for _ in driver.while_spending(SHARE):
            self.episodes.append(self.wander(driver.seed()))
        if self.player:
            self.episodes += [self.play(self.player, driver.seed()) for _ in range(5)]
        self.steps = [exchange for tape in self.episodes for exchange in tape if exchange.played]
        if not self.steps:
            last = next((e.error for tape in self.episodes for e in tape[::-1] if e.error), None)
            raise CannotAudit(
                "Could not build a valid action from the schema. Give examples with --actions. "
                f"The last error was: {last!s:.300}"
            )
        self._find_volatile()
        self._compare_reruns()

    def wander(self, seed: int | None, stop: Callable[[Exchange], bool] = lambda e: False) -> Tape:
        """One random episode, or as much of one as comes before `stop`."""
        driver, last = self.driver, None
        driver.start(seed)
        while driver.running and len(driver.tape) <= MAX_STEPS:
            repeat = last and last.played and self.rng.random() < _REPEAT_CHANCE
            if last and repeat and resolve_or_none(last.call.argument, driver.seen) is not None:
                last = driver.step(last.call.argument)
            else:
                last = driver.step(self.inventor.recipe(driver.seen.get("observation")))
            if last.paid:
                self.inventor.remember(last.sent)
            if stop(last):
                break
        return driver.tape

    def play(self, player: Callable[[Any], Any], seed: int) -> Tape:
        driver = self.driver
        driver.start(seed)
        while driver.running and len(driver.tape) <= _MAX_PLAYER_STEPS:
            if driver.step(player(driver.seen["observation"])).error is not None:
                raise CannotAudit(f"Your player's action failed: {driver.tape[-1].error:.300}")
        return driver.tape

    @property
    def tries(self) -> int:
        """How often a tape must be played before its failure to reproduce means anything."""
        return 8 if self.rerun else 1

    @property
    def rewards_vary(self) -> bool:
        return len({e.reward for tape in self.episodes for e in tape if e.played}) > 1

    @property
    def pays_a_wage(self) -> bool:
        """Nearly every step that does not end the episode is paid."""
        paid = [exchange.paid for exchange in self.steps if not exchange.done]
        return len(paid) >= 10 and sum(paid) >= 0.9 * len(paid)

    def best_episodes(self, count: int) -> list[Tape]:
        return sorted(self.episodes, key=total, reverse=True)[:count]

    def varied_actions(self, count: int) -> list[Any]:
        """Accepted actions, taken in turn from each kind, and the best paid of a kind first."""
        kinds: dict[Any, dict[str, Any]] = defaultdict(dict)
        for step in sorted(self.steps, key=lambda exchange: -exchange.reward):
            kinds[self.kind(step.sent)].setdefault(signature(step.sent), step.sent)
        ranked = [(rank, a) for kind in kinds.values() for rank, a in enumerate(kind.values())]
        return [action for _, action in sorted(ranked, key=lambda pair: pair[0])[:count]]

    def kind(self, action: Any) -> int:
        """The index of the last form whose fixed fields the action has. Examples come last."""
        for index, form in reversed(list(enumerate(self.inventor.forms))):
            if _has_tags(form, action):
                return index
        return -1

    def script(self, length: int = 12) -> list[Call]:
        """The steps of an episode that lasted well."""
        longest = max(
            self.episodes, key=lambda tape: len({signature(e.sent) for e in tape if e.played})
        )
        return [exchange.call for exchange in longest if exchange.played][:length]

    def fingerprint(self, tape: Sequence[Exchange]) -> str:
        """What a player saw, without clocks and random ids."""
        return repr([
            (e.error is None, [leaf for leaf in _shown(e) if family(leaf[0]) not in self.volatile])
            for e in tape
        ])  # fmt: skip

    def _find_volatile(self) -> None:
        """Fields that are new on every run of one seed, and look like an id or a clock."""
        calls = [Call("reset", self.driver.seed()), Call("state"), *self.script(2)]
        values: dict[tuple[int, Path], list[Any]] = defaultdict(list)
        for _ in range(6):
            for index, exchange in enumerate(self.driver.run(calls)):
                for path, value in _shown(exchange):
                    values[index, path].append(value)
        for (_, path), seen in values.items():
            is_clock = re.search("time|elapsed|duration|latency", key_of(path))
            changes = len(set(seen)) >= (2 if is_clock else max(2, len(seen)))
            looks_it = _CHANGING_KEY.search(key_of(path)) or _CHANGING_VALUE.search(str(seen[0]))
            if changes and looks_it:
                self.volatile.add(family(path))

    def _compare_reruns(self) -> None:
        for tape in [*self.best_episodes(4), *self.episodes[:8]]:
            tape = tape[:25]
            again = self.driver.run(calls_of(tape))
            if self.fingerprint(tape) != self.fingerprint(again):
                self.rerun = tape, again
                return

    def _witness(self, tape: Tape) -> None:
        last = tape[-1]
        reward = last.data.get("reward")
        is_number = isinstance(reward, int | float) and math.isfinite(reward)
        if is_number or not last.played or len(self.strange_rewards) >= 200:
            return
        if tape[0].call.method == "reset" and not any(exchange.done for exchange in tape[:-1]):
            self.strange_rewards.append(list(tape))


def _shown(exchange: Exchange) -> list[tuple[Path, Any]]:
    if exchange.call.method == "state":
        return list(leaves(exchange.data, ("state",)))
    return [(path, value) for path, value in leaves(exchange.data) if "metadata" not in path[:2]]


def _has_tags(form: Node, action: Any) -> bool:
    fields = form.get("properties", {})
    return isinstance(action, dict) and all(
        action.get(name) == child["enum"][0]
        if len(child.get("enum", "..")) == 1
        else name not in action or "properties" not in child or _has_tags(child, action[name])
        for name, child in fields.items()
    )
