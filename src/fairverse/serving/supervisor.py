"""Starts the services as processes of their own, and leaves none of them behind."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from fairverse.errors import FairverseError
from fairverse.serving.host import listen
from fairverse.serving.lifecycle import SUPERVISED
from fairverse.serving.settings import MODEL_SERVICES, Settings
from fairverse.storage.bundle import Bundle

_STOP_SECONDS = 12
_RESTART_SECONDS = 3

log = logging.getLogger(__name__)


class _Child:
    def __init__(self, service: str, settings: Settings) -> None:
        self.service, self.settings = service, settings
        self.addresses: dict[str, str] = {}
        command = [
            sys.executable,
            "-P",
            "-m",
            "fairverse",
            "serve",
            f"--service={service}",
            *settings.flags(),
        ]
        # Three idle OpenMP pools that spin would take the cores from the one that is working.
        environment = {
            "OMP_WAIT_POLICY": "PASSIVE",
            "OPENBLAS_NUM_THREADS": "1",
            **os.environ,
            SUPERVISED: "1",
        }
        if settings.redis:
            environment["FAIRVERSE_REDIS"] = settings.redis
        # In a session of its own, Ctrl-C reaches only the supervisor, which stops all in order.
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )

    def wait_until_ready(self) -> None:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise FairverseError(
                f"the {self.service} service stopped with code {self.process.wait()}"
            )
        said = json.loads(line)
        if "error" in said:
            raise FairverseError(said["error"])
        self.addresses = said

    def stop(self) -> None:
        """One that is not yet serving has nothing to finish."""
        self._signal(signal.SIGTERM if self.addresses else signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS + self.settings.drain_delay)
        self._signal(signal.SIGKILL)
        self.process.communicate()

    def _signal(self, number: int) -> None:
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)


class Deployment:
    def __init__(self) -> None:
        self._children: dict[str, _Child] = {}

    @property
    def addresses(self) -> dict[str, str]:
        """The gateway's `grpc` and `http` addresses."""
        return self._children["gateway"].addresses

    def start(self, settings: Settings, services: Iterable[str]) -> None:
        for service in services:
            self._children[service] = _Child(
                service, replace(settings, host="127.0.0.1", grpc_port=0, drain_delay=0.0)
            )
        for child in self._children.values():
            child.wait_until_ready()
        found = {service: child.addresses["grpc"] for service, child in self._children.items()}
        self._children["gateway"] = _Child("gateway", replace(settings, **found))  # type: ignore[arg-type]
        self._children["gateway"].wait_until_ready()

    def watch(self) -> None:
        """Restarts a model service that dies, at the same address. Raises if the gateway dies."""
        while self._children["gateway"].process.poll() is None:
            for service, child in list(self._children.items()):
                if service != "gateway" and child.process.poll() is not None:
                    self._restart(child)
            time.sleep(0.2)
        raise FairverseError("the gateway stopped unexpectedly")

    def _restart(self, dead: _Child) -> None:
        log.warning("the %s service stopped; starting it again", dead.service)
        dead.stop()
        time.sleep(_RESTART_SECONDS)
        port = dead.settings.grpc_port or int(dead.addresses["grpc"].rpartition(":")[2])
        child = self._children[dead.service] = _Child(
            dead.service, replace(dead.settings, grpc_port=port)
        )
        try:
            child.wait_until_ready()
        except FairverseError as error:
            log.error("%s", error)

    def stop(self) -> None:
        """The gateway goes first, so that its last requests still find the models."""
        for child in reversed(self._children.values()):
            child.stop()


@contextmanager
def deployment(
    settings: Settings, services: Iterable[str] = MODEL_SERVICES
) -> Iterator[Deployment]:
    """A gateway and the given model services, ready to be called."""
    Bundle.open(settings.bundle)
    with listen(settings.host, settings.http_port), listen(settings.host, settings.grpc_port):
        pass
    running = Deployment()
    try:
        running.start(settings, services)
        yield running
    finally:
        running.stop()
