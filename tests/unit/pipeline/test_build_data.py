import http.server
import threading
import time

import pytest

from fairverse.errors import Unavailable
from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.verse.sentiment import Label
from fairverse_pipeline.build.sentiment_stages import without
from fairverse_pipeline.build.sources import Sources, book_url_at, download
from fairverse_pipeline.corpus.verses import Verse
from fairverse_sentiment.training.dataset import Labelled


def test_labelled_verses_are_taken_out_of_the_corpus_that_is_distilled():
    verses = [Verse(text, "", "", 1, "train", False) for text in ("The Sea -- the Sea!", "The sky")]
    assert without(verses, [Labelled("the sea, the sea", Label.NEUTRAL)]) == ["The sky"]


def test_the_data_is_downloaded_once_with_a_pause_between_books(tmp_path, monkeypatch):
    asked, pauses = [], []

    class Home(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if len(asked) == 3 else 200)
            if len(asked) == 4:
                self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(self.path.encode())

    monkeypatch.setenv("FAIRVERSE_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(time, "sleep", lambda seconds: pauses.append((len(asked), seconds)))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Home) as home:
        threading.Thread(target=home.serve_forever, daemon=True).start()
        mirror = f"http://127.0.0.1:{home.server_port}/"
        book_url, labels_url = book_url_at(mirror), mirror + "{name}"
        for fault in ("404", "IncompleteRead"):
            with pytest.raises(Unavailable, match=f"{fault}.*pass --data"):
                download(book_url, labels_url)
        sources = Sources(download(book_url, labels_url), DEFAULT_GROUPS)
        home.shutdown()
    assert len(asked) == 63 + 3 + 2
    assert pauses == [(count, 2.0) for count in (1, 2, *range(5, 65))]
    assert (sources.books / "1322.txt").read_text() == "/cache/epub/1322/pg1322.txt"
