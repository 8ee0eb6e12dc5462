"""One service in a process of its own, which ends when its parent does."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress

from fairverse.errors import FairverseError
from fairverse.serving.lifecycle import SUPERVISED
from fairverse.serving.settings import Settings

RESTART_SECONDS = 3
_STOP_SECONDS = 12


class Child:
    def __init__(
        self,
        service: str,
        settings: Settings,
        backoff: float = RESTART_SECONDS,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """`backoff` is the wait before a restart, should it stop without having been ready."""
        self.service, self.settings, self.backoff = service, settings, backoff
        self.addresses: dict[str, str] = {}
        self.error = ""
        command = [
            sys.executable,
            "-P",
            "-m",
            "fairverse",
            "serve",
            f"--service={service}",
            *settings.flags(),
        ]
        # Idle OpenMP pools that spin would take the cores from the one that is working.
        environment = {
            "OMP_WAIT_POLICY": "PASSIVE",
            "OPENBLAS_NUM_THREADS": "1",
            **os.environ,
            **settings.secrets(),
            **(variables or {}),
            SUPERVISED: "1",
        }
        # In a session of its own, Ctrl-C reaches only the supervisor, which stops all in order.
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read_announcement, daemon=True)
        self._reader.start()

    def _read_announcement(self) -> None:
        assert self.process.stdout
        line = self.process.stdout.readline()
        try:
            said = json.loads(line)
        except ValueError:
            how = f"printed {line!r}" if line else f"stopped with code {self.process.wait()}"
            said = {"error": f"the {self.service} service {how}"}
        self.error = said.pop("error", "")
        self.addresses = said

    def wait_until_ready(self) -> None:
        self._reader.join()
        if self.error:
            raise FairverseError(self.error)

    def stop(self) -> None:
        """One that is not yet serving has nothing to finish."""
        self._signal(signal.SIGTERM if self.addresses else signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS + self.settings.drain_delay)
        self._signal(signal.SIGKILL)
        self._reader.join()
        self.process.communicate()

    def _signal(self, number: int) -> None:
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)
