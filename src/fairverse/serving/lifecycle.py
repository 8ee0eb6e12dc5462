"""How a service says that it is up, and learns that it should stop."""

import asyncio
import json
import os
import signal
import sys
import threading

from fairverse.errors import FairverseError

SUPERVISED = "FAIRVERSE_SUPERVISED"
WORKER = "FAIRVERSE_IS_WORKER"


def is_worker() -> bool:
    """Whether this is one of a gateway's several processes."""
    return bool(os.environ.get(WORKER))


def check_platform() -> None:
    """The services are stopped by signals to process groups, which Windows lacks."""
    if sys.platform == "win32":
        raise FairverseError(
            "the services do not run on Windows; start them in WSL or with Docker, and name "
            "them with --gateway"
        )


def announce(service: str, **addresses: str) -> None:
    """To a supervisor as JSON, and otherwise to the person who started it."""
    if os.environ.get(SUPERVISED):
        print(json.dumps(addresses), flush=True)
    else:
        print(describe(service, addresses), flush=True)


def announce_failure(message: str) -> None:
    if os.environ.get(SUPERVISED):
        print(json.dumps({"error": message}), flush=True)
    else:
        print(f"error: {message}", file=sys.stderr)


def describe(service: str, addresses: dict[str, str]) -> str:
    http = (
        f"{addresses.get('scheme', 'http')}://{addresses['http']} and "
        if "http" in addresses
        else ""
    )
    return f"{service} is ready at {http}gRPC {addresses['grpc']}"


def stop_event() -> asyncio.Event:
    """Set on Ctrl-C or SIGTERM, or when the supervisor is gone, even by SIGKILL."""
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stopping.set)

    def watch() -> None:
        # The supervisor holds the other end of this pipe and never writes to it.
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGTERM)

    if os.environ.get(SUPERVISED):
        threading.Thread(target=watch, daemon=True).start()
    return stopping
