"""One computation for identical requests that are in flight together."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, TypeVar

from fairverse.serving import caller

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class SingleFlight:
    def __init__(self) -> None:
        self._flying: dict[Hashable, asyncio.Future[dict[Any, Any]]] = {}

    async def share(
        self,
        scope: str,
        keys: Sequence[Key],
        compute: Callable[[tuple[Key, ...]], Awaitable[Sequence[Value]]],
    ) -> list[Value]:
        """Computes the keys that no one else is computing, and waits for the rest.

        Another's failure is never passed on, as it may have been their deadline or their bad text.
        Nor does a writer wait behind a batch job.
        """
        lane = scope, caller.current().can_wait
        others = {flight for key in keys if (flight := self._flying.get((lane, key)))}
        found: dict[Key, Value] = {}
        if own := tuple({key: None for key in keys if (lane, key) not in self._flying}):
            landed = asyncio.get_running_loop().create_future()
            self._flying |= {(lane, key): landed for key in own}
            try:
                found.update(zip(own, await compute(own), strict=True))
            finally:
                landed.set_result(dict(found))
                for key in own:
                    del self._flying[lane, key]
        for flight in others:
            found |= await asyncio.shield(flight)
        if left := [key for key in keys if key not in found]:
            found.update(zip(left, await self.share(scope, left, compute), strict=True))
        return [found[key] for key in keys]
