"""Typed clients for the gateway, over gRPC. Failures raise a `FairverseError`."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, TypedDict, Unpack

import grpc

from fairverse import api
from fairverse.augmentation import Example, Pair
from fairverse.limits import DEFAULT_K
from fairverse.prosody import Scan
from fairverse.rewrite import Rewrite
from fairverse.rpc import calls
from fairverse.rpc.calls import Call, In, Out
from fairverse.rpc.channel import OPTIONS, explained, invoke
from fairverse.rpc.wire import from_proto, validated
from fairverse.sentiment import Score

DEFAULT_ADDRESS = "127.0.0.1:50051"

Texts = str | Iterable[str]
Pairs = Iterable[Pair | tuple[str, str]]


class SampleOptions(TypedDict, total=False):
    poets: Iterable[str]
    rhyme_with: str
    syllables: int
    metre: str | None
    mood: str | None
    exclude: Iterable[str]


class SuggestOptions(SampleOptions, total=False):
    mode: str | None
    context: Iterable[str]
    session_id: str


def _texts(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _pairs(pairs: Pairs) -> tuple[Pair, ...]:
    return tuple(pair if isinstance(pair, Pair) else Pair(*pair) for pair in pairs)


def _send(
    channel: Any, call: Call[In, Out], fields: Mapping[str, object], timeout: float | None
) -> Any:
    request = validated(call.request, fields)
    request.check()
    return invoke(channel, calls.GATEWAY, call, request, timeout=timeout)


class Client:
    """Safe to share between threads. Open it after a fork, not before."""

    def __init__(self, address: str = DEFAULT_ADDRESS, *, timeout: float | None = 120.0) -> None:
        self.address, self.timeout = address, timeout
        self._channel = grpc.insecure_channel(address, OPTIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def _call(self, call: Call[In, Out], **fields: object) -> Out:
        with explained(f"the gateway at {self.address}"):
            return from_proto(_send(self._channel, call, fields, self.timeout), call.response)

    def suggest(
        self, verse: str, k: int = DEFAULT_K, **options: Unpack[SuggestOptions]
    ) -> api.SuggestResponse:
        return self._call(calls.SUGGEST, verse=verse, k=k, **options)

    def sample(
        self,
        k: int = DEFAULT_K,
        seed: int = 0,
        *,
        openings: bool = False,
        **options: Unpack[SampleOptions],
    ) -> list[api.Suggestion]:
        return self._call(calls.SAMPLE, k=k, seed=seed, openings=openings, **options).suggestions

    def score(self, texts: Texts) -> list[Score]:
        return self._call(calls.SCORE, texts=_texts(texts)).scores

    def transfer(self, texts: Texts, styles: Mapping[str, str] | None = None) -> list[Rewrite]:
        return self._call(calls.TRANSFER, texts=_texts(texts), styles=styles or {}).results

    def augment(self, pairs: Pairs, seed: int = 0) -> list[Example]:
        return self._call(calls.AUGMENT, pairs=_pairs(pairs), seed=seed).examples

    def scan(self, texts: Texts) -> list[Scan]:
        return self._call(calls.SCAN, texts=_texts(texts)).scans

    def swap(self, verse: str, group: str) -> str:
        return self._call(calls.SWAP, verse=verse, group=group).verse

    def poets(self) -> list[str]:
        return [poet.name for poet in self._call(calls.LIST_POETS).poets]

    def bundle(self) -> api.BundleInfo:
        return self._call(calls.DESCRIBE_BUNDLE)


class AsyncClient:
    """`Client` for asyncio. Create it inside the event loop that will use it."""

    def __init__(self, address: str = DEFAULT_ADDRESS, *, timeout: float | None = 120.0) -> None:
        self.address, self.timeout = address, timeout
        self._channel = grpc.aio.insecure_channel(address, OPTIONS)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close()

    async def _call(self, call: Call[In, Out], **fields: object) -> Out:
        with explained(f"the gateway at {self.address}"):
            return from_proto(await _send(self._channel, call, fields, self.timeout), call.response)

    async def suggest(
        self, verse: str, k: int = DEFAULT_K, **options: Unpack[SuggestOptions]
    ) -> api.SuggestResponse:
        return await self._call(calls.SUGGEST, verse=verse, k=k, **options)

    async def sample(
        self,
        k: int = DEFAULT_K,
        seed: int = 0,
        *,
        openings: bool = False,
        **options: Unpack[SampleOptions],
    ) -> list[api.Suggestion]:
        return (
            await self._call(calls.SAMPLE, k=k, seed=seed, openings=openings, **options)
        ).suggestions

    async def score(self, texts: Texts) -> list[Score]:
        return (await self._call(calls.SCORE, texts=_texts(texts))).scores

    async def transfer(
        self, texts: Texts, styles: Mapping[str, str] | None = None
    ) -> list[Rewrite]:
        return (await self._call(calls.TRANSFER, texts=_texts(texts), styles=styles or {})).results

    async def augment(self, pairs: Pairs, seed: int = 0) -> list[Example]:
        return (await self._call(calls.AUGMENT, pairs=_pairs(pairs), seed=seed)).examples

    async def scan(self, texts: Texts) -> list[Scan]:
        return (await self._call(calls.SCAN, texts=_texts(texts))).scans

    async def swap(self, verse: str, group: str) -> str:
        return (await self._call(calls.SWAP, verse=verse, group=group)).verse

    async def poets(self) -> list[str]:
        return [poet.name for poet in (await self._call(calls.LIST_POETS)).poets]

    async def bundle(self) -> api.BundleInfo:
        return await self._call(calls.DESCRIBE_BUNDLE)
