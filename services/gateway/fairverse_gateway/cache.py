"""The cache of model answers and the gateways' shared counters, in this process or in Redis."""

import hashlib
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, Protocol, TypeVar

from cachetools import TTLCache
from limits.aio.storage import MemoryStorage, RedisStorage
from pydantic import TypeAdapter, ValidationError
from redis import asyncio as redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from fairverse.errors import InvalidArgument
from fairverse.serving.settings import Settings

Value = TypeVar("Value")

TTL_SECONDS = 24 * 60 * 60
_COUNTER_SECONDS = 120
_LOCAL_BYTES = 32 * 1024 * 1024
_LOCAL_SUMS = 100_000
_REDIS_TIMEOUT = 0.25
_REDIS_PAUSE = 2.0

log = logging.getLogger(__name__)


class Cache(Protocol):
    async def get(self, keys: Sequence[str]) -> list[bytes | None]: ...

    async def put(self, entries: Mapping[str, bytes]) -> None: ...

    async def close(self) -> None: ...


class Counters(Protocol):
    async def count(self, key: str) -> int:
        """Adds one, and gives the total. A counter is forgotten after two minutes."""


class LocalCache:
    def __init__(self) -> None:
        self._counts = MemoryStorage()
        self._sums: TTLCache[str, tuple[int, float]] = TTLCache(_LOCAL_SUMS, TTL_SECONDS)
        self._entries: TTLCache[str, bytes] = TTLCache(
            _LOCAL_BYTES, TTL_SECONDS, getsizeof=lambda v: len(v) + 300
        )

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._entries.get(key) for key in keys]

    async def put(self, entries: Mapping[str, bytes]) -> None:
        self._entries.update(entries)

    async def count(self, key: str) -> int:
        return await self._counts.incr(key, _COUNTER_SECONDS)

    async def add(self, key: str, value: float) -> tuple[int, float] | None:
        """Gives the number of values under the key and their sum, with this one."""
        count, total = self._sums.get(key, (0, 0.0))
        self._sums[key] = totals = count + 1, total + value
        return totals

    async def close(self) -> None:
        self._entries.clear()


class RedisCache:
    """When Redis is down or slow, everything is a miss, and it is left alone for a moment."""

    def __init__(self, url: str, connections: int = Settings.in_flight) -> None:
        """With a connection for each request in flight. Others, such as probes, wait for one."""
        try:
            pool: Any = redis.BlockingConnectionPool.from_url(
                url,
                max_connections=connections,
                timeout=_REDIS_TIMEOUT,
                socket_timeout=_REDIS_TIMEOUT,
                socket_connect_timeout=_REDIS_TIMEOUT,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError as error:
            raise InvalidArgument("--redis takes a URL such as redis://localhost:6379") from error
        self._paused_until, self._local = 0.0, LocalCache()
        self._redis = redis.Redis.from_pool(pool)
        self._counts = RedisStorage(
            "async+redis://", implementation="redispy", connection_pool=pool
        )

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return await self._attempt(lambda: self._redis.mget(keys)) or [None] * len(keys)

    async def put(self, entries: Mapping[str, bytes]) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        for key, value in entries.items():
            pipeline.set(key, value, ex=TTL_SECONDS)
        await self._attempt(pipeline.execute)

    async def count(self, key: str) -> int:
        """Over every gateway; and while Redis is away, over this one alone."""
        own = await self._local.count(key)
        shared = await self._attempt(lambda: self._counts.incr(key, _COUNTER_SECONDS))
        return max(own, shared or 0)

    async def add(self, key: str, value: float) -> tuple[int, float] | None:
        """None while Redis is away: this gateway's part alone would pass for a whole session."""
        pipeline = self._redis.pipeline()
        pipeline.hincrby(key, "count")
        pipeline.hincrbyfloat(key, "total", value)
        pipeline.expire(key, TTL_SECONDS)
        found = await self._attempt(pipeline.execute)
        return (found[0], found[1]) if found else None

    async def close(self) -> None:
        await self._redis.aclose()

    async def _attempt(self, command: Callable[[], Any]) -> Any:
        if monotonic() < self._paused_until:
            return None
        try:
            return await command()
        except (redis.RedisError, OSError) as error:
            log.warning(
                "Redis is not answering (%s); going on without the cache", type(error).__name__
            )
            self._paused_until = monotonic() + _REDIS_PAUSE
            return None


async def through(
    cache: Cache,
    scope: str,
    kind: TypeAdapter[Value],
    texts: Sequence[str],
    compute: Callable[[tuple[str, ...]], Awaitable[Sequence[Value]]],
) -> list[Value]:
    """An answer for each text; `compute` sees each text that the cache lacks once.

    `scope` must name the model, so that a new bundle never gets an old one's answer.
    """
    keys = {
        text: f"fairverse:{scope}:{hashlib.sha256(text.encode()).hexdigest()[:32]}"
        for text in texts
    }
    if not keys:
        return []
    stored = zip(keys, await cache.get(list(keys.values())), strict=True)
    found = {}
    for text, value in stored:
        # Whatever else got under the key is a miss, and is then written over.
        with suppress(ValidationError):
            if value is not None:
                found[text] = kind.validate_json(value)
    if missing := tuple(text for text in keys if text not in found):
        found.update(zip(missing, await compute(missing), strict=True))
        await cache.put({keys[text]: kind.dump_json(found[text]) for text in missing})
    return [found[text] for text in texts]
