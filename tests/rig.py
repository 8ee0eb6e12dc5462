"""Real processes and real files for the tests."""

import csv
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from fairverse.serving.settings import STARTER
from fairverse.storage.bundle import REGARD, Bundle, write_manifest

FAIRVERSE = [sys.executable, "-m", "fairverse"]
ROOT = Path(__file__).parent.parent


def cases(name):
    with (ROOT / "tests" / "cases" / name).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def sad_verses():
    """Model-written, model-labelled as negative, and the same whatever the starter's pool holds."""
    return [case["verse"] for case in cases("sad.tsv")]


def spread(pool, count):
    """The texts of `count` verses, from all over a pool of any size."""
    return [verse.text for verse in pool[:: len(pool) // count][:count]]


def program(name):
    found = shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def cli(*arguments, check=True):
    ran = subprocess.run([*FAIRVERSE, *map(str, arguments)], capture_output=True, text=True)
    assert not check or ran.returncode == 0, ran.stderr
    return ran


def cli_json(*arguments):
    return json.loads(cli(*arguments, "--json").stdout)


def refusal(*arguments):
    """The one line with which a command fails."""
    ran = cli(*arguments, check=False)
    assert ran.returncode == 2
    assert len(ran.stderr.splitlines()) == 1, ran.stderr
    return ran.stderr


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(test, seconds=60):
    limit = time.monotonic() + seconds
    while not (found := test()):
        assert time.monotonic() < limit, "the condition never held"
        time.sleep(0.05)
    return found


class Served:
    """`fairverse serve`, started as a user would start it.

    On the starter bundle that loads the generator. A test that needs no generator is cheaper with
    `--service`, with `gateway_over`, or with a bundle from `bundle_with_pool`.
    """

    def __init__(self, *flags, log=None):
        command = [*FAIRVERSE, "serve", "--http-port=0", "--grpc-port=0", *map(str, flags)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        line = self.process.stdout.readline()
        found = re.search(r"ready at (?:(https?://\S+) and )?gRPC (\S+)", line)
        assert found, f"serve printed {line!r}"
        self.http, self.grpc = found.groups()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGTERM)
        self.process.communicate(timeout=60)

    def children(self):
        """Each service's process id and command line."""
        listed = subprocess.check_output(["ps", "-A", "-ww", "-o", "ppid=,pid=,args="], text=True)
        rows = [line.split(maxsplit=2) for line in listed.splitlines()]
        return {
            found[1]: (int(pid), command)
            for parent, pid, command in rows
            if int(parent) == self.process.pid and (found := re.search(r"--service=(\w+)", command))
        }

    def address(self, service):
        return re.search(rf"--{service}=(\S+)", self.children()["gateway"][1])[1]


def gateway_over(served, *flags, **addresses):
    """Another gateway, in front of running model services or of the addresses given instead."""
    own = {name: served.address(name) for name in served.children().keys() - {"gateway"}}
    own.setdefault("generator", f"127.0.0.1:{free_port()}")
    return Served(
        "--service=gateway", *(f"--{k}={v}" for k, v in (own | addresses).items()), *flags
    )


def total(served, name, **labels):
    """The sum of a gateway's series that have these labels."""
    page = httpx.get(f"{served.http}/metrics", trust_env=False).text
    own = "\n".join(line for line in page.splitlines() if line.startswith(name))
    return sum(
        sample.value
        for family in text_string_to_metric_families(own)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def resident_megabytes(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@contextmanager
def redis_server(port):
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("Ready to accept" in line for line in process.stdout)
            yield process
        finally:
            process.kill()


def bundle_with_pool(path, verses, generator=False):
    """The starter bundle's models, over a pool of (text, label) pairs that has no regard codes."""
    from fairverse_retrieval.pool import PoolVerse, write_pool
    from fairverse_retrieval.towers.model import Trunk

    starter = Bundle.open(STARTER)
    left_out = [REGARD] if generator else [REGARD, "generator"]
    shutil.copytree(STARTER, path, ignore=shutil.ignore_patterns(*left_out))
    trunk = Trunk(path / "retrieval" / "trunk")
    codes = trunk.projection.pack(trunk([text for text, _ in verses]))
    write_pool(
        path / "retrieval", [PoolVerse.of(t, "Anonymous", label) for t, label in verses], codes
    )
    write_manifest(path, starter.recipe, starter.figures)
    return path


def has_read_its_pool(path):
    """Whether a bundle says that each pool verse has a regard code, and each has one."""
    from fairverse_models.regard.stored import StoredReplies
    from fairverse_retrieval.pool import read_pool

    bundle, texts = Bundle.open(path), [verse.text for verse in read_pool(path / "retrieval")[0]]
    return bundle.has_pool_codes and StoredReplies(bundle.regard).find(texts)[0].all()
