"""Fetching a bundle from a real S3 server: `make test-cluster`."""

import os

import pytest
import s3fs

from cluster_rig import answers, running
from fairverse.serving.settings import STARTER
from fairverse.storage.bundle import Bundle
from rig import cli, eventually, free_port, program, refusal

pytestmark = pytest.mark.cluster


def test_a_bundle_is_fetched_from_s3_with_the_usual_variables(tmp_path, monkeypatch):
    address, key = f"127.0.0.1:{free_port()}", "only-for-this-test"
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, key)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{address}")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    own = {"ROOT_USER": key, "ROOT_PASSWORD": key, "UPDATE": "off", "BROWSER": "off"}
    environment = os.environ | {f"MINIO_{name}": value for name, value in own.items()}
    command = [program("minio"), "server", tmp_path / "disk", f"--address={address}", "--quiet"]
    with running(command, tmp_path / "minio.log", env=environment | {"HOME": str(tmp_path)}):
        eventually(lambda: answers(f"http://{address}/minio/health/cluster"))
        files = s3fs.S3FileSystem()
        files.mkdir("bundles")
        files.put(str(STARTER), "bundles/starter", recursive=True)
        fetch = ["fetch", "s3://bundles/starter", "--out", tmp_path / "out"]
        assert Bundle.open().id in cli(*fetch).stdout
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
        assert "cannot be read" in refusal(*fetch)
