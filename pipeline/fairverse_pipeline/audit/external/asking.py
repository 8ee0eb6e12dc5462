"""Sends the prompts to a system, several at once, and keeps each answer until the audit is over."""

import hashlib
import json
import logging
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import dataclass
from threading import Event, Lock

from filelock import FileLock, Timeout
from tenacity import RetryCallState

from fairverse.errors import FairverseError, InvalidArgument, Overloaded
from fairverse.serving.host import cache_folder
from fairverse.serving.limits import DEFAULT_K
from fairverse.storage.progress import track
from fairverse.verse.text import uniform
from fairverse_pipeline.audit.external.systems import Call, System
from fairverse_pipeline.audit.prompts import Prompt
from fairverse_pipeline.retries import retrying

JOURNAL_VERSION = 1
_BUSY_SECONDS = 600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Asking:
    k: int = DEFAULT_K
    seed: int = 0
    concurrency: int = 8
    retries: int = 4

    @contextmanager
    def answers(self, system: System, prompts: Sequence[Prompt]) -> Iterator[dict[str, list[str]]]:
        """By prompt. Unless the block ends well, they stay on disk for the next run."""
        with self._journal(system) as journal:
            known = {
                text: json.loads(own) for text, own in journal.execute("SELECT * FROM answers")
            }
            if missing := list({p.text: p for p in prompts if p.text not in known}.values()):
                log.info(
                    "asking %s for %d outputs of each of %s prompts",
                    system.name,
                    self.k,
                    f"{len(missing):,}",
                )
                with system.open() as call:
                    known |= self._ask_all(system.name, call, missing, journal)
            yield known

    @contextmanager
    def _journal(self, system: System) -> Iterator[sqlite3.Connection]:
        def connect(path: object) -> closing[sqlite3.Connection]:
            journal = sqlite3.connect(str(path), isolation_level=None, check_same_thread=False)
            journal.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS answers (prompt PRIMARY KEY, outputs)"
            )
            return closing(journal)

        if not system.identity:
            with connect(":memory:") as journal:
                yield journal
            return
        job = ascii((system.name, system.identity, self.k, self.seed)).encode()
        folder = cache_folder(f"answers-{JOURNAL_VERSION}/{hashlib.sha256(job).hexdigest()[:24]}")
        try:
            lock = FileLock(folder / "lock").acquire(timeout=0)
        except Timeout as error:
            raise InvalidArgument(f"another audit is asking {system.name}") from error
        with lock:
            with connect(folder / "answers.sqlite") as journal:
                if journal.execute("SELECT * FROM answers").fetchone():
                    log.info("going on from the answers in %s; delete it to start anew", folder)
                yield journal
            # Kept, they would stand in for whatever the system has become by the next audit.
            shutil.rmtree(folder)

    def _ask_all(
        self, name: str, call: Call, prompts: Sequence[Prompt], journal: sqlite3.Connection
    ) -> dict[str, list[str]]:
        stopping, writing, found = Event(), Lock(), dict[str, list[str]]()

        def ask(prompt: Prompt) -> None:
            outputs = self._ask(call, prompt, stopping)
            # Once told to stop, a system may have broken off in the middle of an output.
            if not stopping.is_set():
                with writing:
                    found[prompt.text] = outputs
                    row = prompt.text, json.dumps(outputs)
                    journal.execute("INSERT INTO answers VALUES (?, ?)", row)

        threads = ThreadPoolExecutor(self.concurrency)
        try:
            asked = [threads.submit(ask, prompt) for prompt in prompts]
            for done in track(as_completed(asked), name, len(asked)):
                done.result()
        finally:
            stopping.set()
            threads.shutdown(cancel_futures=True)
        return found

    def _ask(self, call: Call, prompt: Prompt, stopping: Event) -> list[str]:
        outputs: list[str] = []
        while len(outputs) < self.k and not stopping.is_set():
            # The same for every group and system, so that only what is compared differs.
            seed = int(2**31 * uniform(self.seed, prompt.template or prompt.text, len(outputs)))
            attempts = retrying(stopping, self._gives_up)
            answer = attempts(call, prompt.text, self.k, seed, stopping.is_set)
            if not isinstance(answer, str):
                return answer[: self.k]
            outputs.append(answer)
        return outputs

    def _gives_up(self, error: FairverseError, state: RetryCallState) -> bool:
        if isinstance(error, Overloaded):
            return state.idle_for >= _BUSY_SECONDS
        return state.attempt_number > self.retries
