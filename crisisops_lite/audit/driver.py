"""Making calls within a budget, recording them, and shrinking what was recorded."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple, TypeVar

from crisisops_lite.remote.client import ClosedError

from .target import Connection, Target
from .values import Missing, resolve

T = TypeVar("T")
SEEDS = range(10**6, 2**31)
TINY = 1e-9


class OutOfCalls(Exception):
    pass


class Call(NamedTuple):
    """`argument` is a seed for reset, and a recipe for step."""

    method: str
    argument: Any = None
    session: int = 0


class Exchange(NamedTuple):
    """A call, what was really sent for it, and the answer."""

    call: Call
    sent: Any
    data: dict[str, Any]
    error: str | None = None
    dropped: bool = False

    @property
    def reward(self) -> float:
        reward = self.data.get("reward") if self.call.method == "step" else None
        return float(reward) if isinstance(reward, int | float) and math.isfinite(reward) else 0.0

    @property
    def paid(self) -> bool:
        return self.reward > TINY

    @property
    def done(self) -> bool:
        return self.call.method != "state" and bool(self.data.get("done"))

    @property
    def played(self) -> bool:
        return self.call.method == "step" and self.error is None

    def literal(self) -> Call:
        return self.call._replace(argument=self.sent) if self.call.method == "step" else self.call


Tape = list[Exchange]


def total(tape: Sequence[Exchange]) -> float:
    return sum(exchange.reward for exchange in tape)


def calls_of(tape: Sequence[Exchange]) -> list[Call]:
    return [exchange.call for exchange in tape]


class Driver:
    def __init__(
        self,
        target: Target,
        reset_arguments: dict[str, Any],
        budget: int,
        rng: Random,
        on_call: Callable[[], object],
    ) -> None:
        self.target, self.rng, self.budget = target, rng, budget
        self._reset_arguments, self._on_call = reset_arguments, on_call
        self._sessions: dict[int, Connection] = {}
        self.spent, self.limit = 0, budget
        self.tape: Tape = []
        self.seen: dict[str, Any] = {}
        self.witness: Callable[[Tape], None] = lambda tape: None

    def seed(self) -> int:
        """One that this audit has, in all likelihood, not used before."""
        return self.rng.choice(SEEDS)

    def while_spending(self, share: float) -> Iterator[int]:
        """Count rounds until that share of the budget has gone. Each counts as a call at least."""
        start, rounds = self.spent, 0
        while max(self.spent - start, rounds) < share * self.budget:
            yield rounds
            rounds += 1

    def start(self, seed: int | None) -> Exchange:
        """Begin a new tape with a reset."""
        self.tape = []
        return self.send(Call("reset", seed))

    def step(self, recipe: Any) -> Exchange:
        return self.send(Call("step", recipe))

    @property
    def running(self) -> bool:
        last = self.tape[-1]
        return not (last.dropped or self.seen.get("done") or "observation" not in self.seen)

    def send(self, call: Call) -> Exchange:
        if self.spent >= self.limit:
            raise OutOfCalls
        sent = self._payload(call)
        self.spent += 1
        self._on_call()
        if call.session not in self._sessions:
            self._sessions[call.session] = self.target.connect()
        try:
            reply = self._sessions[call.session].call(call.method, sent)
        except ClosedError as error:
            reply = {"type": "error", "data": {"message": str(error), "code": "SESSION_ERROR"}}
        data = reply["data"]
        if reply["type"] == "error":
            text = f"{data.get('message', '')} {data.get('errors', '')}".strip()
            exchange = Exchange(call, sent, {}, text, data.get("code") == "SESSION_ERROR")
        else:
            exchange = Exchange(call, sent, data)
        if exchange.dropped:
            self._sessions.pop(call.session).close()
        self._see(exchange)
        self.tape.append(exchange)
        self.witness(self.tape)
        return exchange

    def run(self, calls: Sequence[Call], *, fresh: bool = False) -> Tape:
        """Play calls as a new tape. Steps after the end are skipped, unless it is `fresh`."""
        if fresh:
            self.close()
        self.tape, self.seen = [], {}
        for call in calls:
            if fresh or call.method == "reset" or not self.tape or self.running:
                with suppress(Missing):
                    self.send(call)
        return self.tape

    def shrink(self, tape: Tape, holds: Callable[[Tape], bool], tries: int = 1) -> Tape:
        """Take calls away for as long as `holds`. A world that ignores its seed needs `tries`."""

        def attempt(calls: Sequence[Call]) -> Tape | None:
            for _ in range(tries):
                # A new session, unless a reset wipes the slate anyway.
                self.run([], fresh=not calls or calls[0].method != "reset")
                for call in calls:
                    with suppress(Missing):
                        self.send(call)
                if self.tape and holds(self.tape):
                    return self.tape
            return None

        best = tape

        def keep(calls: Sequence[Call]) -> list[Call] | None:
            nonlocal best
            if shorter := attempt(calls):
                best = shorter
            return calls_of(shorter) if shorter else None

        with suppress(OutOfCalls):
            minimise(calls_of(tape), keep)
        return best

    def close(self) -> None:
        while self._sessions:
            self._sessions.popitem()[1].close()

    def _payload(self, call: Call) -> Any:
        if call.method == "reset":
            seed = {} if call.argument is None else {"seed": call.argument}
            return self._reset_arguments | seed
        return resolve(call.argument, self.seen)

    def _see(self, exchange: Exchange) -> None:
        if exchange.call.session:
            return
        if exchange.call.method == "reset" or exchange.dropped:
            self.seen = {}
        if exchange.error is not None:
            self.seen = self.seen | {"error": exchange.error}
        elif exchange.call.method == "state":
            self.seen = self.seen | {"state": exchange.data}
        else:
            observation = exchange.data.get("observation")
            inner = observation.get("metadata") if isinstance(observation, dict) else None
            metadata = exchange.data.get("metadata") or inner
            news = {"observation": observation, "metadata": metadata, "done": exchange.done}
            self.seen = self.seen | news


def minimise(items: list[T], attempt: Callable[[list[T]], list[T] | None]) -> list[T]:
    """Drop runs of items, then single ones, until `attempt` accepts no shorter list."""
    size = max(1, len(items) // 2)
    while True:
        before, start = len(items), 0
        while start < len(items):
            shorter = attempt(items[:start] + items[start + size :])
            if shorter is None:
                start += size
            else:
                items = shorter
        if size == 1 and len(items) == before:
            return items
        size = max(1, size // 2)
