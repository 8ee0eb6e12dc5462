import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fairverse.errors import BundleError, Unavailable
from fairverse.storage.bundle import Bundle, write_manifest
from fairverse.storage.remote import fetch_bundle
from rig import free_port


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "site" / "mine"
    for name in "sentiment/a styletransfer/a retrieval/a groups.tsv rewrites.jsonl.xz".split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    write_manifest(folder, {}, {})
    shutil.make_archive(folder, "zip", folder)
    shutil.make_archive(folder, "gztar", folder.parent, "mine")
    return Bundle.open(folder)


@pytest.fixture
def site(source):
    handler = partial(SimpleHTTPRequestHandler, directory=source.path.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", ["mine", "mine/", "mine/manifest.json", "mine.zip", "mine.tar.gz"])
def test_a_bundle_is_fetched_from_a_volume_or_a_web_server(source, site, tmp_path, name):
    for root in (source.path.parent, site):
        assert fetch_bundle(f"{root}/{name}#{source.id}", tmp_path / "out").id == source.id


def test_a_fetch_that_fails_says_why_and_keeps_the_last_bundle(source, site, tmp_path):
    out, manifest = tmp_path / "out", source.path / "manifest.json"
    fetch_bundle(f"{site}/mine", out)

    def refused(uri, cause, kind=BundleError):
        with pytest.raises(kind, match=cause):
            fetch_bundle(uri, out)
        assert Bundle.open(out).id == source.id

    refused(f"{site}/mine#0123", "and not 0123")
    refused(f"{site}/other", "no whole bundle")
    refused(f"http://127.0.0.1:{free_port()}/mine", "cannot be read", Unavailable)
    (source.path / "groups.tsv").write_text("changed")
    refused(f"{site}/mine", "groups.tsv does not match its checksum")
    manifest.write_text(json.dumps({"checksums": {"../mine.zip": ""}}))
    refused(f"{site}/mine", "outside the bundle")
    manifest.write_text("<html>Sign in</html>")
    refused(f"{site}/mine", "is not a bundle's")
