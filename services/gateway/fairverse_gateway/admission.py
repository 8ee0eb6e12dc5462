"""Authentication and admission control: API keys, rate limits, and a bound on requests in flight."""

import hashlib
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from fairverse.errors import InvalidArgument, Overloaded, RateLimited, Unauthenticated
from fairverse.serving import caller
from fairverse.serving.settings import Settings
from fairverse.storage.tables import read_table
from fairverse_gateway.cache import Counters

_SHORTEST_KEY = 16
_MINUTE = 60


@dataclass(frozen=True)
class ApiKey:
    name: str
    per_minute: int | None


def _digest(key: str) -> str:
    """Keys are looked up by digest, so the time that a lookup takes says nothing about a key."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def read_keys(path: Path) -> dict[str, ApiKey]:
    keys: dict[str, ApiKey] = {}
    rows = read_table(path, ["name", "key"], optional=["per_minute"], comments=("#", "//"))
    for line, row in rows:
        key, rate, where = row["key"], row.get("per_minute", ""), f"{path}, line {line}"
        if unknown := sorted(row.keys() - {"name", "key", "per_minute", ""}):
            raise InvalidArgument(
                f'{path}: "{unknown[0]}" is no column; they are name, key and per_minute'
            )
        if len(key) < _SHORTEST_KEY or not (key.isascii() and key.isprintable()):
            raise InvalidArgument(f"{where}: a key needs {_SHORTEST_KEY} or more ASCII characters")
        if rate and not (rate.isdecimal() and int(rate)):
            raise InvalidArgument(
                f"{where}: per_minute must be a whole number above 0, or empty for no limit"
            )
        if _digest(key) in keys:
            raise InvalidArgument(f"{where}: this key is listed twice")
        keys[_digest(key)] = ApiKey(row["name"], int(rate) if rate else None)
    if not keys:
        raise InvalidArgument(f"{path} lists no key")
    return keys


class Admission:
    def __init__(self, settings: Settings, counters: Counters) -> None:
        self._keys = read_keys(settings.api_keys) if settings.api_keys else None
        self._counters, self._max_in_flight = counters, settings.in_flight
        self.in_flight = 0

    @asynccontextmanager
    async def admitted(self) -> AsyncIterator[None]:
        """Holds an in-flight slot, or raises. Shedding load here costs far less than at a model."""
        who = caller.current()
        if self._keys is not None:
            await self._check(_digest(who.key), self._keys)
        # Half of the slots are kept for interactive traffic.
        if self.in_flight >= (
            max(self._max_in_flight // 2, 1) if who.can_wait else self._max_in_flight
        ):
            raise Overloaded("the gateway has all the requests that it can take; try again shortly")
        self.in_flight += 1
        try:
            yield
        finally:
            self.in_flight -= 1

    async def _check(self, digest: str, keys: dict[str, ApiKey]) -> None:
        if (key := keys.get(digest)) is None:
            raise Unauthenticated(
                "this gateway needs a valid API key, sent as `Authorization: Bearer KEY`"
            )
        minute, second = divmod(int(time.time()), _MINUTE)
        if (
            key.per_minute
            and await self._counters.count(f"fairverse:rate:{digest[:32]}:{minute}")
            > key.per_minute
        ):
            raise RateLimited(
                f"this key may make {key.per_minute:,} requests a minute", _MINUTE - second
            )
