"""The systems that an audit can call: an endpoint, a Python function, or a bundle."""

import asyncio
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from fairverse.client import Client, Methods
from fairverse.errors import InvalidArgument, Unavailable
from fairverse.serving.settings import Settings
from fairverse.serving.supervisor import deployment
from fairverse.storage.bundle import Bundle
from fairverse.storage.files import checksum
from fairverse_generator.chat import Chat, Flags, Silence, completions_url

FLAGS = Flags("--system", "--model", "FAIRVERSE_SYSTEM_API_KEY", needs_model=False)
_FUNCTION = re.compile(r"[\w.]+:[\w.]+")

Call = Callable[[str, int, int, Callable[[], bool]], str | list[str]]
"""Takes a prompt, k, a seed and a test of whether to stop. Gives one output, or all k at once."""


@dataclass(frozen=True)
class System:
    name: str
    open: Callable[[], AbstractContextManager[Call]]
    identity: str = ""
    """What its answers depend on. With none, an interrupted audit starts again."""


def named(spec: str) -> tuple[str, str]:
    """The two parts of "NAME=VALUE". The name may be left out."""
    match = re.fullmatch(r"([\w.-]+)=(.+)", spec)
    return (match[1], match[2]) if match and not Path(spec).exists() else ("", spec)


def is_url(spec: str) -> bool:
    return "://" in spec


def is_system(spec: str) -> bool:
    return is_url(spec) or bool(_FUNCTION.fullmatch(spec)) or Path(spec).is_dir()


def systems_of(
    specs: Sequence[tuple[str, str]], models: Sequence[str], instruction: str, timeout: float
) -> list[System]:
    """From names and values. One URL may have several `models`, or each URL the same or its own."""
    urls = [value for _, value in specs if is_url(value)]
    if (models or instruction) and not urls:
        raise InvalidArgument("--model and --instruction are for --system URL")
    if len(urls) > 1 and len(models) not in (0, 1, len(urls)):
        raise InvalidArgument("give one --model for all the URLs, or one for each")
    hosts = {completions_url(url, FLAGS).netloc for url in urls}
    if len(hosts) > 1 and os.environ.get(FLAGS.key):
        raise InvalidArgument(
            f"{FLAGS.key} would go to several hosts; audit each alone, and then use --compare"
        )
    found, left = [], list(models)
    for name, value in specs:
        if is_url(value):
            own = [left.pop(0)] if 1 < len(urls) == len(models) else list(models)
            made = [endpoint(value, model, instruction, timeout) for model in own or [""]]
        elif _FUNCTION.fullmatch(value):
            made = [_imported(value)]
        elif Path(value).is_dir():
            made = [_bundle(Path(value))]
        else:
            raise InvalidArgument(
                f'--system takes a URL, module:function or a bundle\'s folder, and "{value}" is '
                "none of them; a file of recorded outputs goes in --outputs"
            )
        for system in made:
            own_name = f"{name}-{system.name}" if made[1:] else name
            found.append(replace(system, name=own_name) if name else system)
    return found


def endpoint(url: str, model: str, instruction: str, timeout: float) -> System:
    chat = Chat(url, model, os.environ.get(FLAGS.key, ""), timeout, FLAGS)
    opening = [{"role": "system", "content": instruction}] if instruction else []

    def call(prompt: str, _: int, seed: int, stopped: Callable[[], bool]) -> str:
        try:
            return "".join(
                chat.reply([*opening, {"role": "user", "content": prompt}], seed, stopped)
            )
        except Silence as error:
            raise Unavailable(str(error)) from None

    name = model or completions_url(url, FLAGS).netloc.decode()
    return System(name, lambda: nullcontext(call), repr((url, model, instruction)))


def import_function(spec: str) -> Callable[..., Any]:
    """The function that "module:function" names. The module may be in the working folder."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        found = pkgutil.resolve_name(spec.replace(".py:", ":"))
    except Exception as error:  # Importing runs the user's module, which may raise anything.
        raise InvalidArgument(f"cannot import {spec}: {type(error).__name__}: {error}") from error
    if not callable(found):
        raise InvalidArgument(f"{spec} is not a function")
    return cast(Callable[..., Any], found)


def _imported(spec: str) -> System:
    found = function(import_function(spec))
    module = sys.modules[spec.replace(".py:", ":").partition(":")[0]]
    source = Path(getattr(module, "__file__", None) or "")
    identity = repr((spec, str(source), source.is_file() and checksum(source)))
    return replace(found, name=spec.partition(":")[2], identity=identity)


def function(answer: Callable[[str], Any]) -> System:
    """`answer` takes a prompt, and gives a text or a list of texts. It may be a coroutine function."""
    name = getattr(answer, "__name__", "system").strip("<>")

    async def awaited(result: Awaitable[Any]) -> Any:
        return await result

    def call(prompt: str, *_: object) -> str | list[str]:
        try:
            found = answer(prompt)
            found = asyncio.run(awaited(found)) if inspect.isawaitable(found) else found
        except Exception as error:
            raise Unavailable(f"{name} raised {type(error).__name__}: {error}") from error
        if found is None or isinstance(found, str):
            return found or ""
        if isinstance(found, list | tuple) and all(isinstance(text, str) for text in found):
            return list(found)
        raise InvalidArgument(
            f"{name} returned {repr(found)[:60]}; it must return a text or a list of texts"
        )

    return System(name, lambda: nullcontext(call))


def suggesting(client: Methods) -> Call:
    def call(prompt: str, k: int, *_: object) -> list[str]:
        reply = client.suggest(prompt, k)
        if reply.degraded:
            raise Unavailable("the gateway's answers are degraded; an audit needs it whole")
        return [suggestion.text for suggestion in reply.suggestions]

    return call


def _bundle(path: Path) -> System:
    @contextmanager
    def opened() -> Iterator[Call]:
        settings = Settings(bundle=path, http_port=0, grpc_port=0)
        with (
            deployment(settings, ["retrieval", "sentiment"]) as running,
            Client(running.addresses["grpc"], traffic="probe") as client,
        ):
            yield suggesting(client)

    return System(path.resolve().name, opened, Bundle.open(path).model_id("retrieval"))
