"""Data-parallel training on one machine: a worker process for each GPU, talking over loopback.

`torchrun` is not used: its rendezvous listens on every interface, and its workers outlive a
launcher that is killed.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import distributed

from fairverse.serving.host import threads
from fairverse_models.training import device


def launch(module: str, job: Path, processes: int) -> bool:
    """Runs `module`, which calls `run_worker`, in each process. True if all of them succeeded.

    The first failure, or an interruption, kills the rest.
    """
    loopback = socket.if_indextoname(1)
    environment = {
        "OMP_NUM_THREADS": str(max(1, threads() // processes)),
        **os.environ,
        "GLOO_SOCKET_IFNAME": loopback,
        "NCCL_SOCKET_IFNAME": loopback,
    }
    with TemporaryDirectory() as folder, ExitStack() as stack:
        workers = []
        for rank in range(processes):
            arguments = map(str, (job, Path(folder, "rendezvous"), rank, processes))
            command = [sys.executable, "-m", module, *arguments]
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        while None in (codes := [worker.poll() for worker in workers]) and not any(codes):
            time.sleep(0.1)
        return not any(codes)


def run_worker(train: Callable[[Path], None]) -> None:
    """Calls `train(job)` inside the process group. It must keep no reference to its DDP wrapper."""
    job, rendezvous, rank, processes = sys.argv[1:]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_launcher, daemon=True).start()
    try:
        if cuda := device().type == "cuda":
            torch.cuda.set_device(int(rank))
        distributed.init_process_group(
            "nccl" if cuda else "gloo",
            store=distributed.FileStore(rendezvous, int(processes)),  # type: ignore[attr-defined]
            rank=int(rank),
            world_size=int(processes),
        )
        train(Path(job))
        # The DDP wrapper must be freed first. If it holds the last reference to the group, Gloo's
        # destructor runs with the GIL held, and joins a thread that is waiting for the GIL.
        gc.collect()
        distributed.barrier()
        distributed.destroy_process_group()
    except BaseException:
        # The traceback keeps the wrapper alive, so an ordinary exit could deadlock in the same way.
        traceback.print_exc()
        os._exit(1)


def _exit_with_launcher() -> None:
    """The launcher never writes to this pipe, which closes when it dies, even by SIGKILL."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
