"""Runs a job's shards as a Kubernetes Indexed Job, and then merges them with another."""

import hashlib
import logging
import time
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from kubernetes import client

from fairverse.errors import FairverseError, InvalidArgument, Unavailable
from fairverse.serving import cluster
from fairverse_pipeline.augment.layouts import EXAMPLES
from fairverse_pipeline.datafiles.reading import is_parquet

TEMPLATE = "fairverse-augment"
"""The PodTemplate that says which image runs, with which volume and gateway."""
_POLL_SECONDS = 2
_TRIES_FOR_EACH_SHARD = 6

log = logging.getLogger(__name__)


def run_in_cluster(
    pairs: str, out: str, flags: Sequence[str], shards: int, namespace: str, layout: str = EXAMPLES
) -> None:
    """Submits the Jobs, or finds them running, and waits. The paths are on the shared volume."""
    api = cluster.connect()
    with cluster.explained(f"read the PodTemplate {namespace}/{TEMPLATE}"):
        found = client.CoreV1Api(api).read_namespaced_pod_template(
            TEMPLATE, namespace, _request_timeout=cluster.TIMEOUT
        )
    template = api.sanitize_for_serialization(found.template)
    volume = template["spec"]["containers"][0]["workingDir"]
    pairs, out = (_within(volume, path) for path in (pairs, out))
    if pairs == out:
        raise InvalidArgument(f"--out {out} is the input; name a new file")
    job = (pairs, out, flags, shards, *[layout] * (layout != EXAMPLES))
    name = f"{TEMPLATE}-{hashlib.sha256(repr(job).encode()).hexdigest()[:10]}"
    index, jobs = "$(JOB_COMPLETION_INDEX)", client.BatchV1Api(api)
    # Kubernetes would expand a "$(NAME)" in the user's own words too.
    pairs, out, *flags = (text.replace("$", "$$") for text in (pairs, out, *flags))
    parts = [f"{out}.shards/{at}.jsonl" for at in (index, *range(shards))]
    merging = [f"--format={layout}"] * (layout != EXAMPLES)
    merging += [f"--pairs={pairs}"] * (is_parquet(Path(pairs)) and is_parquet(Path(out)))
    steps = {
        name: (
            ["augment", pairs, f"--out={parts[0]}", f"--shard={index}/{shards}", *flags],
            shards,
        ),
        f"{name}-merge": (["merge", *parts[1:], f"--out={out}", *merging], 1),
    }
    for step, (arguments, count) in steps.items():
        _follow(jobs, namespace, _job(step, template, arguments, count))
    # So that the same command, given a new file of the same name, does the work again.
    for step in steps:
        _delete(jobs, namespace, step)


def _within(volume: str, path: str) -> str:
    whole = PurePosixPath(volume, path)
    if ".." in whole.parts or not whole.is_relative_to(volume):
        raise InvalidArgument(f"{path} is not on the shared volume, which the pods see as {volume}")
    return str(whole)


def _job(name: str, template: dict[str, Any], arguments: list[str], count: int) -> dict[str, Any]:
    containers = [{**template["spec"]["containers"][0], "args": arguments}]
    return {
        "metadata": {"name": name},
        "spec": {
            "completionMode": "Indexed",
            "completions": count,
            "parallelism": count,
            "backoffLimit": _TRIES_FOR_EACH_SHARD * count,
            "template": {**template, "spec": {**template["spec"], "containers": containers}},
        },
    }


def _follow(jobs: Any, namespace: str, job: dict[str, Any]) -> None:
    name, count, logged = job["metadata"]["name"], job["spec"]["completions"], ""
    with cluster.explained(f"submit the Job {name}"):
        listed = jobs.list_namespaced_job(namespace, field_selector=f"metadata.name={name}").items
        if listed and "Failed" in _conditions(listed[0]):
            _delete(jobs, namespace, name)
            listed = []
        if not listed:
            jobs.create_namespaced_job(namespace, job)
    while True:
        try:
            with cluster.explained(f"read the Job {name}"):
                found = jobs.read_namespaced_job(name, namespace, _request_timeout=cluster.TIMEOUT)
        except Unavailable as error:
            message = str(error)
        else:
            if "Complete" in _conditions(found):
                return
            if "Failed" in _conditions(found):
                raise FairverseError(
                    f"the Job {name} failed; see `kubectl -n {namespace} logs job/{name}`"
                )
            status = found.status
            message = (
                f"{name}: {status.succeeded or 0} of {count} done, {status.failed or 0} pods failed"
            )
        if message != logged:
            log.info("%s", logged := message)
        time.sleep(_POLL_SECONDS)


def _conditions(job: Any) -> set[str]:
    return {
        condition.type for condition in job.status.conditions or () if condition.status == "True"
    }


def _delete(jobs: Any, namespace: str, name: str) -> None:
    with cluster.explained(f"delete the Job {name}"):
        jobs.delete_namespaced_job(name, namespace, propagation_policy="Background")
