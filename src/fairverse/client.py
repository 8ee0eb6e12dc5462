"""Typed clients for the gateway, over gRPC. Failures raise a `FairverseError`."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

import grpc

from fairverse import api
from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Example, Pair
from fairverse.fairness.regard import Regard
from fairverse.serving.caller import KEY_HEADER, TRAFFIC_HEADER, Traffic
from fairverse.serving.limits import DEFAULT_K
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.calls import Call, In, Out
from fairverse.serving.rpc.channel import explained, invoke, options_for, target
from fairverse.serving.rpc.wire import from_proto, validated
from fairverse.verse.prosody import Scan
from fairverse.verse.rewrite import Rewrite
from fairverse.verse.sentiment import Score

DEFAULT_ADDRESS = "127.0.0.1:50051"

Texts = str | Iterable[str]
OnReply = Callable[[api.SuggestResponse], object] | None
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
    variant: str


class WriteOptions(SuggestOptions, total=False):
    opening: str
    about: str
    seed: int


class TransferOptions(TypedDict, total=False):
    strength: float
    n: int
    keep_rhyme: bool
    keep_syllables: bool


def _texts(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _pairs(pairs: Pairs) -> tuple[Pair, ...]:
    return tuple(pair if isinstance(pair, Pair) else Pair(*pair) for pair in pairs)


def _line_in(event: api.WriteEvent, on_reply: OnReply) -> api.Suggestion | None:
    if event.reply and on_reply:
        on_reply(event.reply)
    return event.suggestion


class _Connection:
    _grpc: Any

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        timeout: float | None = 120.0,
        api_key: str | None = None,
        tls: bool | str | Path = False,
        traffic: str = Traffic.INTERACTIVE,
    ) -> None:
        """`tls` is True to trust the usual authorities, or the file of your own.

        `traffic` is "batch" for work that should give way to writers, or "probe" for test prompts.
        """
        self.address, self.timeout = address, timeout
        self._metadata = [(TRAFFIC_HEADER, Traffic(traffic).value)]
        if api_key:
            if not (api_key.isascii() and api_key.strip().isprintable()):
                raise InvalidArgument("an API key has only printable ASCII characters")
            self._metadata.append((KEY_HEADER, f"Bearer {api_key.strip()}"))
        options = options_for(calls.GATEWAY)
        if tls:
            trusted = grpc.ssl_channel_credentials(None if tls is True else Path(tls).read_bytes())
            self._channel = self._grpc.secure_channel(target(address), trusted, options)
        else:
            self._channel = self._grpc.insecure_channel(target(address), options)

    def _send(self, call: Call[In, Out], fields: Mapping[str, object]) -> Any:
        request = validated(call.request, fields)
        request.check()
        return invoke(
            self._channel,
            calls.GATEWAY,
            call,
            request,
            timeout=self.timeout,
            metadata=self._metadata,
        )


class Methods(ABC):
    """The gateway's calls, wherever it runs."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _call(self, call: Call[In, Out], **fields: object) -> Out: ...

    @abstractmethod
    def _write_events(self, **fields: object) -> Generator[api.WriteEvent, None, None]: ...

    def suggest(
        self, verse: str, k: int = DEFAULT_K, **options: Unpack[SuggestOptions]
    ) -> api.SuggestResponse:
        return self._call(calls.SUGGEST, verse=verse, k=k, **options)

    def write(
        self, verse: str = "", k: int = DEFAULT_K, **options: Unpack[WriteOptions]
    ) -> api.SuggestResponse:
        """Verses written for this poem. At the timeout it gives those that it has, as `exhausted`."""
        return self._call(calls.WRITE, verse=verse, k=k, **options)

    def write_stream(
        self,
        verse: str = "",
        k: int = DEFAULT_K,
        *,
        on_reply: OnReply = None,
        **options: Unpack[WriteOptions],
    ) -> Generator[api.Suggestion, None, None]:
        """`write`'s verses as they are written. Closing the generator stops the writing.

        After the last verse, `on_reply` is given what `write` would have returned.
        """
        with closing(self._write_events(verse=verse, k=k, **options)) as events:
            for event in events:
                if line := _line_in(event, on_reply):
                    yield line

    def rhymes(
        self, word: str, k: int = DEFAULT_K, *, poets: Texts = (), syllables: int = 0
    ) -> list[api.RhymeWord]:
        """Full rhymes before slant ones; within each, the words of `poets` first."""
        return self._call(
            calls.RHYMES, word=word, k=k, poets=_texts(poets), syllables=syllables
        ).rhymes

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

    def regard(self, pairs: Pairs) -> list[Regard]:
        """A pair's second verse may be empty, to ask about the first alone."""
        return self._call(calls.REGARD, pairs=_pairs(pairs)).results

    def transfer(
        self,
        texts: Texts,
        styles: Mapping[str, str] | None = None,
        **options: Unpack[TransferOptions],
    ) -> list[Rewrite]:
        return self._call(
            calls.TRANSFER, texts=_texts(texts), styles=styles or {}, **options
        ).results

    def augment(
        self, pairs: Pairs, seed: int = 0, policy: str = "", *, about_people: bool = False
    ) -> list[Example]:
        return self._call(
            calls.AUGMENT, pairs=_pairs(pairs), seed=seed, policy=policy, about_people=about_people
        ).examples

    def scan(self, texts: Texts) -> list[Scan]:
        return self._call(calls.SCAN, texts=_texts(texts)).scans

    def swap(self, verse: str, group: str) -> str:
        return self._call(calls.SWAP, verse=verse, group=group).verse

    def poets(self) -> list[str]:
        return [poet.name for poet in self._call(calls.LIST_POETS).poets]

    def bundle(self) -> api.BundleInfo:
        return self._call(calls.DESCRIBE_BUNDLE)


class Client(_Connection, Methods):
    """Safe to share between threads. Outside Linux, open it after a fork and not before."""

    _grpc = grpc

    def close(self) -> None:
        self._channel.close()

    def _call(self, call: Call[In, Out], **fields: object) -> Out:
        with explained(f"the gateway at {self.address}"):
            return from_proto(self._send(call, fields), call.response)

    def _write_events(self, **fields: object) -> Generator[api.WriteEvent, None, None]:
        events = self._send(calls.WRITE_STREAM, fields)
        try:
            with explained(f"the gateway at {self.address}"):
                for event in events:
                    yield from_proto(event, api.WriteEvent)
        finally:
            events.cancel()


class AsyncClient(_Connection):
    """`Client` for asyncio. Create it inside the event loop that will use it."""

    _grpc = grpc.aio

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close()

    async def _call(self, call: Call[In, Out], **fields: object) -> Out:
        with explained(f"the gateway at {self.address}"):
            return from_proto(await self._send(call, fields), call.response)

    async def suggest(
        self, verse: str, k: int = DEFAULT_K, **options: Unpack[SuggestOptions]
    ) -> api.SuggestResponse:
        return await self._call(calls.SUGGEST, verse=verse, k=k, **options)

    async def write(
        self, verse: str = "", k: int = DEFAULT_K, **options: Unpack[WriteOptions]
    ) -> api.SuggestResponse:
        return await self._call(calls.WRITE, verse=verse, k=k, **options)

    async def write_stream(
        self,
        verse: str = "",
        k: int = DEFAULT_K,
        *,
        on_reply: OnReply = None,
        **options: Unpack[WriteOptions],
    ) -> AsyncGenerator[api.Suggestion, None]:
        events = self._send(calls.WRITE_STREAM, {"verse": verse, "k": k, **options})
        try:
            with explained(f"the gateway at {self.address}"):
                async for event in events:
                    if line := _line_in(from_proto(event, api.WriteEvent), on_reply):
                        yield line
        finally:
            events.cancel()

    async def rhymes(
        self, word: str, k: int = DEFAULT_K, *, poets: Texts = (), syllables: int = 0
    ) -> list[api.RhymeWord]:
        return (
            await self._call(calls.RHYMES, word=word, k=k, poets=_texts(poets), syllables=syllables)
        ).rhymes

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

    async def regard(self, pairs: Pairs) -> list[Regard]:
        return (await self._call(calls.REGARD, pairs=_pairs(pairs))).results

    async def transfer(
        self,
        texts: Texts,
        styles: Mapping[str, str] | None = None,
        **options: Unpack[TransferOptions],
    ) -> list[Rewrite]:
        return (
            await self._call(calls.TRANSFER, texts=_texts(texts), styles=styles or {}, **options)
        ).results

    async def augment(
        self, pairs: Pairs, seed: int = 0, policy: str = "", *, about_people: bool = False
    ) -> list[Example]:
        return (
            await self._call(
                calls.AUGMENT,
                pairs=_pairs(pairs),
                seed=seed,
                policy=policy,
                about_people=about_people,
            )
        ).examples

    async def scan(self, texts: Texts) -> list[Scan]:
        return (await self._call(calls.SCAN, texts=_texts(texts))).scans

    async def swap(self, verse: str, group: str) -> str:
        return (await self._call(calls.SWAP, verse=verse, group=group)).verse

    async def poets(self) -> list[str]:
        return [poet.name for poet in (await self._call(calls.LIST_POETS)).poets]

    async def bundle(self) -> api.BundleInfo:
        return await self._call(calls.DESCRIBE_BUNDLE)
