"""A streaming client of the OpenAI chat completions protocol.

Its errors never quote the endpoint's reply, which may repeat the key or the poem. Only a fault
that may pass is `Unavailable`, since the gateway retries those.
"""

import asyncio
import json
import re
import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, NamedTuple

import httpx

from fairverse.errors import FairverseError, InvalidArgument, Overloaded, Unavailable
from fairverse.serving.settings import is_loopback

KEY_VARIABLE = "FAIRVERSE_GENERATOR_API_KEY"
_ROUTE = "/chat/completions"
_SECONDS_TO_CONNECT = 10.0
_SECONDS_TO_NOTICE_STOP = 0.05

Messages = list[dict[str, str]]


class Flags(NamedTuple):
    """Where the user gave the URL, the model and the key, for errors to name."""

    url: str
    model: str
    key: str
    needs_model: bool = True


_GENERATOR = Flags("--generator-url", "--generator-model", KEY_VARIABLE)


class Silence(FairverseError):
    """The endpoint sent nothing for as long as the caller would wait."""


def completions_url(base: str, flags: Flags = _GENERATOR) -> httpx.URL:
    """Adds `/v1` unless the path names a version, and the route unless the path ends with it."""
    try:
        url = httpx.URL(base.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise InvalidArgument(f"{flags.url} must be a URL such as http://127.0.0.1:8000/v1")
    path = url.path.rstrip("/")
    if not path.endswith(_ROUTE):
        path += _ROUTE if re.search(r"/v\d", path) else f"/v1{_ROUTE}"
    return url.copy_with(path=path)


class Chat:
    def __init__(
        self, url: str, model: str | None, key: str, patience: float, flags: Flags = _GENERATOR
    ) -> None:
        """`patience` is the seconds for which the endpoint may stay silent."""
        given, key = completions_url(url, flags), key.strip()
        if flags.needs_model and not model:
            raise InvalidArgument(f"{flags.url} needs {flags.model}, the model to ask for")
        if not (key.isascii() and key.isprintable()):
            raise InvalidArgument(f"{flags.key} holds a character that no HTTP header can")
        if key and given.userinfo:
            raise InvalidArgument(f"give {flags.key} or a password in {flags.url}, not both")
        # httpx logs a request's URL whole.
        self._url, self._model, self._patience = given.copy_with(userinfo=b""), model, patience
        self._name, self._flags = f"the endpoint at {given.netloc.decode()}", flags
        self._options: dict[str, Any] = {
            "auth": (given.username, given.password) if given.userinfo else None,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "timeout": httpx.Timeout(patience, connect=min(patience, _SECONDS_TO_CONNECT)),
            "verify": httpx.create_ssl_context(),
            "trust_env": not is_loopback(given.host),
            "follow_redirects": False,
        }

    def reply(
        self, messages: Messages, seed: int, stopped: Callable[[], bool]
    ) -> Generator[str, None, None]:
        """The reply's text in pieces. The connection ends when this is closed, or once `stopped`.

        No temperature or length is sent: some models refuse them, and servers name them differently.
        """
        model = {"model": self._model} if self._model else {}
        body = {**model, "messages": messages, "seed": seed % 2**31, "stream": True}
        pieces, closed = SimpleQueue[str | None](), threading.Event()

        # A blocking read could not be interrupted while the endpoint is silent; a task can.
        async def read_until_stopped() -> None:
            task = asyncio.create_task(self._read(body, pieces.put))
            while not (closed.is_set() or stopped()):
                if (await asyncio.wait([task], timeout=_SECONDS_TO_NOTICE_STOP))[0]:
                    return task.result()

        thread = ThreadPoolExecutor(1)
        reading = thread.submit(lambda: asyncio.run(read_until_stopped()))
        reading.add_done_callback(lambda _: pieces.put(None))
        thread.shutdown(wait=False)
        try:
            while (piece := pieces.get()) is not None:
                yield piece
            reading.result()
        finally:
            closed.set()

    async def _read(self, body: dict[str, Any], on_piece: Callable[[str], None]) -> None:
        try:
            async with (
                httpx.AsyncClient(**self._options) as client,
                client.stream("POST", self._url, json=body) as response,
            ):
                if not response.is_success:
                    await response.aread()
                    raise self._refusal(response)
                if "text/event-stream" not in response.headers.get("content-type", ""):
                    # Some proxies ignore `stream`, and answer all at once.
                    return on_piece(self._text(await response.aread(), "message"))
                async for line in response.aiter_lines():
                    field, _, data = line.partition(":")
                    if data.strip() == "[DONE]":
                        return
                    if field == "data" and data.strip():
                        on_piece(self._text(data, "delta"))
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            cause = str(error) or "timed out"
            raise Unavailable(f"{self._name} cannot be reached: {cause}") from None
        except httpx.TimeoutException:
            silence = f"{self._name} sent nothing for {self._patience:g} seconds"
            raise Silence(f"{silence}; a slow model needs a longer --timeout") from None
        except httpx.HTTPError as error:
            raise Unavailable(f"{self._name} broke off: {type(error).__name__}") from None

    def _text(self, data: str | bytes, part: str) -> str:
        """The content alone. A model's reasoning comes in fields beside it."""
        try:
            event = json.loads(data)
            if event.get("error"):
                raise Unavailable(f"{self._name} failed while writing; its own log says why")
            return "".join(c.get(part, {}).get("content") or "" for c in event["choices"])
        except (ValueError, LookupError, TypeError, AttributeError):
            raise FairverseError(
                f"{self._name} did not answer with an OpenAI chat completion; check {self._flags.url}"
            ) from None

    def _refusal(self, response: httpx.Response) -> FairverseError:
        status, said = response.status_code, response.text.lower()
        if status == 429:
            error = Overloaded(f"{self._name} is busy, or the key's quota is spent (429)")
            seconds = response.headers.get("retry-after", "")
            error.retry_after = int(seconds) if seconds.isdecimal() else 1
            return error
        # Not `Unauthenticated`, which would blame the caller's own key.
        if status in (401, 403):
            cause = f"refused the key ({status}); check {self._flags.key}"
        elif status < 400:
            cause = (
                f"redirects ({status}), and is not followed; give {self._flags.url} the final URL"
            )
        elif status < 500 and "model" in said and not self._model:
            cause = f"needs to be told a model ({status}); pass {self._flags.model}"
        elif status < 500 and re.search(
            r"model.*(not.found|not exist)|(invalid|unknown) model", said
        ):
            cause = f'has no model "{self._model}"; check {self._flags.model}'
        elif status in (404, 405):
            cause = f"has no chat completions at that path ({status}); check {self._flags.url}"
        else:
            cause = (
                f"answered {status} {httpx.codes.get_reason_phrase(status)}; its own log says why"
            )
        return (Unavailable if status >= 500 else FairverseError)(f"{self._name} {cause}")
