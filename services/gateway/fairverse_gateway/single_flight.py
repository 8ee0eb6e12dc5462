"""Single flight: identical concurrent requests share one computation."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, TypeVar

from fairverse.serving import caller

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class SingleFlight:
    def __init__(self) -> None:
        self._in_flight: dict[Hashable, asyncio.Future[dict[Any, Any]]] = {}

    async def share(
        self,
        scope: str,
        keys: Sequence[Key],
        compute: Callable[[tuple[Key, ...]], Awaitable[Sequence[Value]]],
    ) -> list[Value]:
        """Computes the keys that no one else is computing, and waits for the rest.

        Another caller's failure is never passed on, as its deadline or its text may be the cause.
        Interactive and batch traffic share nothing, so that the one never waits behind the other.
        """
        namespace = scope, caller.current().can_wait
        others = {future for key in keys if (future := self._in_flight.get((namespace, key)))}
        found: dict[Key, Value] = {}
        if own := tuple({key: None for key in keys if (namespace, key) not in self._in_flight}):
            results = asyncio.get_running_loop().create_future()
            self._in_flight |= {(namespace, key): results for key in own}
            try:
                found.update(zip(own, await compute(own), strict=True))
            finally:
                results.set_result(dict(found))
                for key in own:
                    del self._in_flight[namespace, key]
        for future in others:
            found |= await asyncio.shield(future)
        if left := [key for key in keys if key not in found]:
            found.update(zip(left, await self.share(scope, left, compute), strict=True))
        return [found[key] for key in keys]
