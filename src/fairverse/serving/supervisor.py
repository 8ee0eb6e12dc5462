"""Starts the services as processes of their own, and leaves none of them behind."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from fairverse.errors import FairverseError
from fairverse.serving.child import RESTART_SECONDS, Child
from fairverse.serving.host import listen
from fairverse.serving.lifecycle import check_platform
from fairverse.serving.settings import GENERATOR, MODEL_SERVICES, Settings
from fairverse.serving.workers import check_workers
from fairverse.storage.bundle import Bundle

_MOST_RESTART_SECONDS = 60

log = logging.getLogger(__name__)


class Deployment:
    def __init__(self) -> None:
        self._children: dict[str, Child] = {}

    @property
    def addresses(self) -> dict[str, str]:
        """The gateway's `grpc` and `http` addresses."""
        return self._children["gateway"].addresses

    def start(self, settings: Settings, services: Iterable[str]) -> None:
        """Waits for every service but the generator, whose first start downloads its model."""
        found: dict[str, Any] = {}
        for service in services:
            port = 0
            if service == GENERATOR:
                with listen("127.0.0.1", 0) as free:
                    port = free.getsockname()[1]
                found[service] = f"127.0.0.1:{port}"
            self._children[service] = Child(
                service, replace(settings, host="127.0.0.1", grpc_port=port, drain_delay=0.0)
            )
        for service, child in self._children.items():
            if service != GENERATOR:
                child.wait_until_ready()
                found[service] = child.addresses["grpc"]
        self._children["gateway"] = Child("gateway", replace(settings, **found))
        self._children["gateway"].wait_until_ready()

    def wait_until_ready(self) -> None:
        """Waits for the generator too. Raises with the cause if it fails to load."""
        for child in self._children.values():
            child.wait_until_ready()

    def watch(self) -> None:
        """Restarts a model service that dies, at the same address. Raises if the gateway dies."""
        due: dict[str, float] = {}
        while self._children["gateway"].process.poll() is None:
            for service, child in list(self._children.items()):
                if child.error:
                    log.error("%s", child.error)
                    child.error = ""
                if service == "gateway" or child.process.poll() is None:
                    continue
                wait = RESTART_SECONDS if child.addresses else child.backoff
                if service not in due:
                    log.warning("the %s service stopped; starting it again", service)
                    due[service] = time.monotonic() + wait
                elif time.monotonic() >= due[service]:
                    del due[service]
                    self._restart(child, min(2 * wait, _MOST_RESTART_SECONDS))
            time.sleep(0.2)
        raise FairverseError("the gateway stopped unexpectedly")

    def _restart(self, dead: Child, backoff: float) -> None:
        dead.stop()
        port = dead.settings.grpc_port or int(dead.addresses["grpc"].rpartition(":")[2])
        settings = replace(dead.settings, grpc_port=port)
        self._children[dead.service] = Child(dead.service, settings, backoff)

    def stop(self) -> None:
        """The gateway goes first, so that its last requests still find the models."""
        for child in reversed(self._children.values()):
            child.stop()


@contextmanager
def deployment(
    settings: Settings, services: Iterable[str] = MODEL_SERVICES
) -> Iterator[Deployment]:
    """A gateway and the given model services, ready to be called, the generator aside."""
    check_platform()
    check_workers(settings)
    if not Bundle.open(settings.bundle).can_write:
        services = [service for service in services if service != GENERATOR]
    with listen(settings.host, settings.http_port), listen(settings.host, settings.grpc_port):
        pass
    running = Deployment()
    try:
        running.start(settings, services)
        yield running
    finally:
        running.stop()
