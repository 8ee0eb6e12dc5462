import json
import os
import shutil
import signal
import socket

import pytest

from fairverse.client import Client
from fairverse.errors import Unavailable
from released import FILES
from rig import (
    ROOT,
    Served,
    bundle_with_pool,
    cli,
    cli_json,
    eventually,
    free_port,
    is_running,
    refusal,
)


def test_the_readme_shows_what_suggest_prints(served):
    printed = cli("suggest", "The women", "-k", "10", "--gateway", served.grpc).stdout
    readme = (ROOT / "README.md").read_text()
    shown = readme.partition('"The women" -k 3\n')[2].splitlines()[:3]
    assert len(shown) == 3
    # Among the first ten, because int8 arithmetic can swap near ties on another processor.
    assert all(line.partition("  ")[0] in printed for line in shown)


def test_commands_print_what_http_sends(served, http):
    verse = "The bitter wind is wailing"
    for command in ("score", "transfer", "scan"):
        assert (
            cli_json(command, verse, "--gateway", served.grpc)
            == http.post(f"/v1/{command}", json={"texts": [verse]}).json()
        )
    assert cli_json("poets", "--gateway", served.grpc) == http.get("/v1/poets").json()


def test_a_command_starts_its_own_services():
    assert cli("score", "O sweet and happy day").stdout.startswith("positive")


def test_mistakes_get_one_clear_line(served, tmp_path):
    assert "choose 'baseline'" in refusal("suggest", "a", "--mode", "fair")
    assert "did you mean" in refusal("suggest", "a", "--poet", "Witman", "--gateway", served.grpc)
    assert "k is 0" in refusal("suggest", "a", "-k", "0")
    assert "STYLE=VALUE" in refusal("transfer", "a", "--to", "positive")
    assert "cannot be reached" in refusal("score", "a", "--gateway", f"127.0.0.1:{free_port()}")
    assert "choose sentiment" in refusal("prefetch", "--service", "gateway")
    assert "there is no bundle" in refusal("serve", "--bundle", tmp_path / "none")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda path: (path / "groups.tsv").write_text("x"),
            "groups.tsv does not match its checksum",
        ),
        (lambda path: (path / "retrieval/vectors.npy").unlink(), "vectors.npy is missing"),
        (lambda path: (path / "manifest.json").write_text("{"), "manifest.json cannot be read"),
        (
            lambda path: (path / "manifest.json").write_text(json.dumps({"format": 99})),
            "newer Fairverse",
        ),
    ],
)
def test_a_damaged_bundle_gets_one_clear_line(tmp_path, damage, message):
    damage(shutil.copytree(FILES / "format-2", tmp_path / "bundle"))
    assert message in refusal("suggest", "The women", "--bundle", tmp_path / "bundle")


@pytest.mark.parametrize(
    "flags",
    [
        ("--grpc-port=0", "--http-port"),
        ("--http-port=0", "--grpc-port"),
        ("--service=sentiment", "--grpc-port"),
    ],
)
def test_a_port_in_use_gets_one_clear_line(flags):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in refusal("serve", *flags, port)


@pytest.fixture(scope="module")
def small_bundle(tmp_path_factory, pool):
    return bundle_with_pool(
        tmp_path_factory.mktemp("small") / "bundle", [(v.text, v.sentiment) for v in pool[:50]]
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_serve_leaves_no_process_behind(small_bundle, number):
    with Served("--bundle", small_bundle) as running:
        children = running.children()
        assert sorted(children) == ["gateway", "retrieval", "sentiment", "styletransfer"]
        running.process.send_signal(number)
        assert running.process.wait(60) == (-number if number == signal.SIGKILL else 0)
        eventually(lambda: not any(is_running(pid) for pid, _ in children.values()), 20)


def test_serve_restarts_a_model_service_that_dies(small_bundle):
    def scores():
        try:
            return client.score("The sea")
        except Unavailable:
            return None

    with Served("--bundle", small_bundle) as running, Client(running.grpc) as client:
        os.kill(running.children()["sentiment"][0], signal.SIGKILL)
        assert scores() is None
        assert eventually(scores)[0].label == "neutral"
