"""Runs stages in order, and skips each one whose inputs have not changed since it finished."""

import hashlib
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from fairverse.fairness.augmentation import Policy
from fairverse.fairness.groups import Group, read_groups
from fairverse.fairness.mentions import Detector
from fairverse.storage.files import read_json, write_json
from fairverse_pipeline.build.profiles import Profile
from fairverse_pipeline.build.sources import Sources

Figures = dict[str, Any]

_DONE = "done.json"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    run: Callable[["Build", Path], Figures]
    """Fills the folder. After a kill it is called again, and finds there what it had finished."""
    needs: tuple[str, ...]
    inputs: Callable[["Build"], object]
    """The settings and data that its result depends on, beside the stages that it needs."""


@dataclass(frozen=True)
class Build:
    sources: Sources
    profile: Profile
    seed: int
    work: Path
    stages: Mapping[str, Stage]

    @cached_property
    def detector(self) -> Detector:
        return Detector(read_groups(self.sources.groups))

    @property
    def policy(self) -> Policy:
        named = Policy.named(self.profile.mitigation.policy, self.detector, self.seed)
        return replace(named, rate=self.profile.rate)

    @property
    def held_out(self) -> list[Group]:
        return [group for group in self.detector.groups if group.held_out]

    def folder(self, name: str) -> Path:
        """Named for all that went into it, so a changed setting never meets a stale file."""
        stage = self.stages[name]
        upstream = [self.folder(need).name for need in stage.needs]
        key = repr((stage.inputs(self), self.seed, upstream))
        return self.work / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:10]}"

    def figures(self, name: str) -> Figures:
        figures: Figures = read_json(self.folder(name) / _DONE)
        return figures

    def run(self, name: str) -> None:
        """Two builds may share a work folder: one waits for a stage that the other is running."""
        folder = self.folder(name)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if (folder / _DONE).exists():
                log.info("%s: already done", name)
                return
            log.info("%s: running", name)
            started = time.monotonic()
            figures = self.stages[name].run(self, folder)
            write_json(folder / _DONE, figures)
            log.info("%s: done in %.0f s", name, time.monotonic() - started)

    def plan(self, last: str) -> list[str]:
        """The stage and all that it needs, in an order that can be run."""
        before = [name for need in self.stages[last].needs for name in self.plan(need)]
        return list(dict.fromkeys([*before, last]))
