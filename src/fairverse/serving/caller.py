"""Who a request is for. Every call made on its behalf inherits that, as it does the deadline."""

import random
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import StrEnum

REQUEST_ID_HEADER = "x-request-id"
TRAFFIC_HEADER = "fairverse-traffic"
COMPANIONS_HEADER = "fairverse-companions"
KEY_HEADER = "authorization"
TRACE_HEADER = "traceparent"

# An id goes into logs, so one that could hold a verse or break a line is replaced.
_REQUEST_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_MAX_BATCHED_IDS = 32


class Traffic(StrEnum):
    INTERACTIVE = "interactive"
    BATCH = "batch"
    """Waits while anyone interactive is waiting."""
    PROBE = "probe"
    """As batch, and left out of the metrics of what writers are offered."""


_TRAFFIC = {traffic.value: traffic for traffic in Traffic}


@dataclass(frozen=True)
class Caller:
    request_id: str = ""
    traffic: Traffic = Traffic.INTERACTIVE
    key: str = field(default="", repr=False)
    companions: tuple[str, ...] = ()
    """The ids of the other requests batched into the same call to a model service."""
    trace: str = ""
    """The span that calls made on its behalf belong to, when tracing is on."""

    @classmethod
    def of(cls, headers: Mapping[str, str]) -> "Caller":
        given = headers.get(REQUEST_ID_HEADER, "")
        scheme, _, key = headers.get(KEY_HEADER, "").partition(" ")
        return cls(
            given if _REQUEST_ID.fullmatch(given) else f"{random.getrandbits(64):016x}",
            _TRAFFIC.get(headers.get(TRAFFIC_HEADER, "").lower(), Traffic.INTERACTIVE),
            key.strip() if scheme.lower() == "bearer" else "",
            tuple(filter(_REQUEST_ID.fullmatch, headers.get(COMPANIONS_HEADER, "").split()))[
                :_MAX_BATCHED_IDS
            ],
        )

    @property
    def can_wait(self) -> bool:
        return self.traffic is not Traffic.INTERACTIVE


_NOBODY = Caller()
_caller: ContextVar[Caller] = ContextVar("caller", default=_NOBODY)


def current() -> Caller:
    return _caller.get()


@contextmanager
def acting_for(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)
