"""What this machine gives a process: processors, memory, ports, and a place for caches."""

import ctypes
import errno
import gc
import os
import socket
from pathlib import Path

from loky import cpu_count
from platformdirs import user_cache_path

from fairverse.errors import FairverseError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def threads() -> int:
    """The container's CPU limit where there is one, and not the node's cores."""
    asked = os.environ.get("FAIRVERSE_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else int(cpu_count())


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("FAIRVERSE_CACHE_DIR") or user_cache_path("fairverse")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listen(host: str, port: int, *, shared: bool = False) -> socket.socket:
    """Other processes can listen on a port that is `shared`."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, reuse_port=shared)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise FairverseError(
                f"port {port} is in use; stop what is using it, or pass --http-port or --grpc-port"
            ) from error
        raise FairverseError(f"cannot listen on {address_of(host, port)}: {error}") from error


def settle() -> None:
    """After loading: freezes the heap out of garbage collection, and returns free memory."""
    gc.collect()
    gc.freeze()
    # glibc raises these as it goes, until every thread's heap may keep 64 MB that is free.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 4 << 20)
        mallopt(_M_TRIM_THRESHOLD, 8 << 20)
    release_memory()


def release_memory() -> None:
    """Gives freed memory back to the system. Only glibc has this, and only it holds on to so much."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
