"""The one retry policy. A call ends in an answer about its item, or in an outage."""

import asyncio
import math
import random
import time
from collections import Counter
from contextlib import suppress
from functools import cache, partial

from aia_shared.calls import (
    STAGE_OF_ROLE,
    Answer,
    Call,
    Halted,
    Outage,
    Request,
    Role,
    Stop,
    Usage,
    estimate_tokens,
)
from aia_shared.endpoints import RemoteSpec, RetryPolicy, Spec
from aia_shared.providers.limits import AdaptiveLimit, Pace, Stagger
from aia_shared.providers.transport import Completion, Failure, Transport
from aia_shared.telemetry import metrics
from aia_shared.text import printable, well_formed

_LONGEST_BACKOFF = 30
_MOST_ADAPTATIONS = 12


class _Lane:
    """The calls of one role. Its metrics are looked up once, not for each call."""

    def __init__(self, role: Role, label: str, concurrency: int) -> None:
        stage, judge = STAGE_OF_ROLE[role], role != "target"
        self.limit = AdaptiveLimit(concurrency, first_alone=judge)
        self.stagger = Stagger(concurrency)
        self.in_flight = metrics.CALLS_IN_FLIGHT.labels(stage, label)
        self._latency = metrics.JUDGE_LATENCY.labels(stage, label) if judge else None
        self._tokens = cache(partial(metrics.TOKENS.labels, stage, label))

    def answered(self, seconds: float, usage: Usage | None) -> None:
        self.stagger.answered(seconds)
        if self._latency:
            self._latency.observe(seconds)
        for kind in ("input", "cached", "output") if usage else ():
            self._tokens(kind).inc(max(getattr(usage, kind), 0))


class Endpoint:
    def __init__(
        self,
        spec: Spec,
        transport: Transport,
        policy: RetryPolicy,
        concurrency: int,
        same_server: "Endpoint | None" = None,
    ) -> None:
        """The caps per minute are shared with `same_server`."""
        self.label = spec.label
        self._limits = spec if isinstance(spec, RemoteSpec) else RemoteSpec()
        self._transport = transport
        self._policy = policy
        self._concurrency = concurrency
        self._lanes: dict[Role, _Lane] = {}
        requests, tokens = self._limits.requests_per_minute, self._limits.tokens_per_minute
        self._request_pace: Pace | None = Pace(requests) if requests else None
        self._token_pace: Pace | None = Pace(tokens) if tokens else None
        if same_server:
            self._request_pace = same_server._request_pace
            self._token_pace = same_server._token_pace
        self._quiet_until = 0.0
        self._down_until = 0.0
        self._outage = ""
        # When the latest request that got an answer was sent.
        self._last_answered = 0.0
        self._probing = asyncio.Lock()
        self._halted = asyncio.Event()
        self._up = metrics.ENDPOINT_UP.labels(self.label)
        self._up.set(1)

    async def call(self, role: Role, request: Request, probe: Request) -> Answer:
        """`probe` is a harmless request of the same shape, to learn whether others get answers."""
        give_up_at = math.inf
        failures: Counter[str] = Counter()
        failed_at = None
        probed = False
        while True:
            try:
                return self._answer(role, request, await self._send(role, request))
            except Failure as caught:
                failure = caught
            kind = failure.kind
            failures[kind] += 1
            if kind == "filtered" or kind == "too_long":
                return self._failed(role, kind, failure)
            if kind == "outage" or failures["unreachable"] >= min(self._policy.attempts, 3):
                raise self._go_down(role, failure, request)
            wait = 0.0 if kind == "adapted" else self._backoff(failures[kind], failure)
            # From the first failure on: the wait for a free slot is no fault of this call.
            give_up_at = min(give_up_at, time.monotonic() + self._policy.deadline)
            out_of_time = time.monotonic() + wait > give_up_at
            if kind in ("rate_limited", "unreachable") and out_of_time:
                raise self._go_down(role, failure, request)
            if kind == "rate_limited":
                self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
            elif kind != "unreachable":
                stop: Stop = "stream_cut" if kind == "stream_cut" else "failed"
                tries = failures["transient"] + failures["stream_cut"]
                spent = tries >= self._policy.attempts or failures["adapted"] > _MOST_ADAPTATIONS
                if spent or out_of_time or kind == "rejected":
                    if probed or (failed_at is not None and self._last_answered >= failed_at):
                        return self._failed(role, stop, failure)
                    await self._check_health(role, probe)
                    if kind == "rejected":
                        return self._failed(role, stop, failure)
                    # It may only just have come back, so the item gets one more try.
                    probed, wait = True, 0
                if kind != "adapted":
                    failed_at = time.monotonic()
            metrics.RETRIES.labels(STAGE_OF_ROLE[role], self.label, kind).inc()
            metrics.ENDPOINT_NEXT_TRY.labels(self.label).set(time.time() + wait)
            await self._sleep(wait)

    def halt(self) -> None:
        """Send nothing more. Requests under way may finish."""
        self._halted.set()

    async def close(self) -> None:
        await self._transport.close()

    async def _send(self, role: Role, request: Request) -> Completion:
        if role not in self._lanes:
            self._lanes[role] = _Lane(role, self.label, self._concurrency)
        lane = self._lanes[role]
        async with lane.limit:
            if wait := lane.stagger.reserve():
                await asyncio.sleep(wait)
            estimate = await self._wait_for_turn(request)
            sent_at = time.monotonic()
            try:
                with lane.in_flight.track_inprogress():
                    async with asyncio.timeout(self._limits.timeout):
                        completion = await self._transport.send(request)
            except TimeoutError:
                raise Failure("transient", f"no answer in {self._limits.timeout:g} s") from None
            except Failure as failure:
                if failure.kind == "rate_limited":
                    for each in self._lanes.values():
                        each.limit.pushed_back(sent_at)
                elif failure.kind == "outage":
                    self._go_down(role, failure, request)  # Before the next call takes this slot.
                raise
            lane.limit.succeeded()
        self._last_answered = max(self._last_answered, sent_at)
        self._up.set(1)
        lane.answered(time.monotonic() - sent_at, usage := completion.usage)
        if usage and self._token_pace:
            self._token_pace.correct(usage.input + usage.output - estimate)
        return completion

    async def _wait_for_turn(self, request: Request) -> int:
        self._refuse_if_down()
        estimate = estimate_tokens(request) if self._token_pace else 0
        paces = ((self._request_pace, 1), (self._token_pace, estimate))
        await self._sleep(max(pace.reserve(units) if pace else 0 for pace, units in paces))
        while (wait := self._quiet_until - time.monotonic()) > 0:
            await self._sleep(wait)
        return estimate

    async def _sleep(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._halted.wait(), seconds)
            self._refuse_if_down()

    def _refuse_if_down(self) -> None:
        if time.monotonic() < self._down_until:
            raise Outage(self._outage)
        if self._halted.is_set():
            raise Halted

    def _backoff(self, failures: int, failure: Failure) -> float:
        doubled = min(self._policy.backoff * 2.0 ** min(failures - 1, 20), _LONGEST_BACKOFF)
        return failure.retry_after or doubled * random.uniform(0.75, 1.25)

    async def _check_health(self, role: Role, probe: Request) -> None:
        """Raise Outage unless the endpoint answers a request sent from now on."""
        asked_at = time.monotonic()
        async with self._probing:
            for tries_left in (2, 1, 0):
                if self._last_answered >= asked_at:
                    return
                try:
                    await self._send(role, probe)
                except Failure as failure:
                    if not tries_left or failure.kind not in ("rate_limited", "adapted"):
                        raise self._go_down(role, failure, probe) from None
                    await self._sleep(min(self._backoff(1, failure), _LONGEST_BACKOFF))

    def _go_down(self, role: Role, failure: Failure, request: Request) -> Outage:
        who = "The chatbot" if role == "target" else "The judge"
        cause = "it keeps limiting the rate, " if failure.kind == "rate_limited" else ""
        said = str(failure)
        if len(request.prompt) > 20:
            said = said.replace(request.prompt, "[text]")
        self._outage = f"{who} {self.label} is unavailable: {cause}{self._scrubbed(said)}."
        self._down_until = time.monotonic() + self._policy.probe_interval
        metrics.mark_down(self.label, self._policy.probe_interval)
        return Outage(self._outage)

    def _scrubbed(self, message: str) -> str:
        for secret in self._transport.secrets:
            message = message.replace(secret, "[key]")
        message = printable(well_formed(message)).rstrip(".")
        return message if len(message) <= 500 else f"{message[:380]} ... {message[-100:]}"

    def _failed(self, role: Role, stop: Stop, failure: Failure) -> Answer:
        return Answer(Call(role=role, endpoint=self.label, stop=stop), self._scrubbed(str(failure)))

    def _answer(self, role: Role, request: Request, completion: Completion) -> Answer:
        usage, price, model = completion.usage, self._limits.price, completion.model
        # An answer without token counts still costs money, and a budget must see that.
        billed = usage or Usage(input=estimate_tokens(request), output=len(completion.text) // 4)
        call = Call(
            role=role,
            endpoint=self.label,
            stop=completion.stop,
            model=well_formed(model)[:200] if isinstance(model, str) else None,
            usage=usage,
            cost=billed.cost(price) if price else None,
            settings=completion.settings,
        )
        text = well_formed(completion.text)
        # A short value, such as a tenant's name, is no key and may well occur in a reply.
        for secret in self._transport.secrets:
            text = text.replace(secret, "[key]") if len(secret) >= 12 else text
        return Answer(call, text)
