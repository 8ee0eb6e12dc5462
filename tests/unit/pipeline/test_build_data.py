import http.server
import threading

import pytest

from fairverse.errors import Unavailable
from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.verse.sentiment import Label
from fairverse_pipeline.build.sentiment_stages import without
from fairverse_pipeline.build.sources import Sources, download
from fairverse_pipeline.corpus.verses import Verse
from fairverse_sentiment.training.dataset import Labelled


def test_labelled_verses_are_taken_out_of_the_corpus_that_is_distilled():
    verses = [Verse(text, "", "", 1, "train", False) for text in ("The Sea -- the Sea!", "The sky")]
    assert without(verses, [Labelled("the sea, the sea", Label.NEUTRAL)]) == ["The sky"]


def test_the_data_is_downloaded_once(tmp_path, monkeypatch):
    asked = []

    class Home(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if len(asked) == 3 else 200)
            self.end_headers()
            self.wfile.write(self.path.encode())

    monkeypatch.setenv("FAIRVERSE_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Home) as home:
        threading.Thread(target=home.serve_forever, daemon=True).start()
        urls = (f"http://127.0.0.1:{home.server_port}/{path}" for path in ("{ebook}", "{name}"))
        book_url, labels_url = urls
        with pytest.raises(Unavailable, match="pass --data"):
            download(book_url, labels_url)
        sources = Sources(download(book_url, labels_url), DEFAULT_GROUPS)
        home.shutdown()
    assert len(asked) == 63 + 3 + 1
    assert (sources.books / "1322.txt").read_text() == "/1322"
