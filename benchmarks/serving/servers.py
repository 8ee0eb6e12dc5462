"""Starts Fairverse and its peers, and weighs them.

Each peer gets an environment of its own, which holds its packages and sees this one's after them.
"""

import os
import signal
import site
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx

from fairverse.serving.host import listen
from fairverse.serving.settings import STARTER

_PEERS = Path(__file__).parent / "peers"


def commands(work: Path) -> dict[str, list[object]]:
    flags = ["--http-port={port}", "--grpc-port=0", "--no-log-requests"]
    ours: list[object] = [sys.executable, "-m", "fairverse", "serve", *flags]
    return {
        "Fairverse": [*ours, "--no-cache"],
        "Fairverse, cached": ours,
        "plain": [_environment(work, "plain", "fastapi"), _PEERS / "plain_server.py", "{port}"],
        "mosec": [
            _environment(work, "mosec", "mosec"),
            _PEERS / "mosec_server.py",
            "--address=127.0.0.1",
            "--port={port}",
            "--timeout=60000",
            "--log-level=error",
        ],
        "LitServe": [
            _environment(work, "litserve", "litserve"),
            _PEERS / "litserve_server.py",
            "{port}",
        ],
    }


def _environment(work: Path, peer: str, package: str) -> Path:
    python = work / peer / "bin" / "python"
    if not (work / peer / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", work / peer], check=True)
        (own,) = (work / peer).glob("lib/*/site-packages")
        (own / "project.pth").write_text(
            f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
        )
        subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
        (work / peer / "installed").touch()
    return python


@contextmanager
def server(command: Sequence[object], log: Path) -> Iterator[tuple[str, int]]:
    """Gives its URL and process id once it scores. "{port}" in the command is a free one."""
    with listen("127.0.0.1", 0) as probe:
        port = probe.getsockname()[1]
    url, variables = (
        f"http://127.0.0.1:{port}",
        {"BUNDLE": str(STARTER), "OMP_WAIT_POLICY": "PASSIVE"},
    )
    arguments = [str(part).format(port=port) for part in command]
    with (
        log.open("w") as stream,
        subprocess.Popen(
            arguments,
            stdout=stream,
            stderr=stream,
            env=os.environ | variables,
            start_new_session=True,
        ) as process,
    ):
        try:
            while not _scores(url):
                if process.poll() is not None:
                    raise SystemExit(f"a server did not start; see {log}")
                time.sleep(0.5)
            yield url, process.pid
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def _scores(url: str) -> bool:
    try:
        return httpx.post(
            f"{url}/v1/score", json={"texts": ["a"]}, timeout=60, trust_env=False
        ).is_success
    except httpx.TransportError:
        return False


def megabytes(pid: int) -> float:
    """Resident, with all of its descendants. A library that they share counts in each."""
    rows = [
        tuple(map(int, row.split()))
        for row in subprocess.check_output(["ps", "-Ao", "ppid=,pid=,rss="], text=True).splitlines()
    ]

    def of(own: int) -> int:
        return sum(size for _, child, size in rows if child == own) + sum(
            of(c) for parent, c, _ in rows if parent == own
        )

    return of(pid) * 1_024 / 1e6
