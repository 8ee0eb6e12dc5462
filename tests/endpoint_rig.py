"""A scripted chat endpoint on loopback, and the few files that writing through one needs."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fairverse.storage.files import write_json
from fairverse.verse.poets import Vocabulary, write_vocabularies
from fairverse_generator.quotations import Quotations

BOOKS = {
    "Emily Dickinson": [
        "The bee is not afraid of light",
        "A robin took his flight",
        "A late white",
    ],
    "Herman Melville": ["The ship went down upon the sea", "The whale and sailor fight the sea"],
}
HANG = object()
"""In a script: say no more, and wait for the client to hang up."""


def write_generator_files(folder):
    verses = [verse for own in BOOKS.values() for verse in own]
    write_json(folder / "poets.json", list(BOOKS))
    write_vocabularies(folder, {poet: Vocabulary.of(own) for poet, own in BOOKS.items()})
    Quotations.of(verses, verses).save(folder)
    return folder


def tagged(*lines):
    return "".join(f"<line>{line}</line>\n" for line in lines)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.asked.append(self)
        script = server.scripts[min(len(server.asked), len(server.scripts)) - 1]
        with suppress(ConnectionError):
            if script is HANG:
                self._hang()
            elif isinstance(script, tuple):
                self._begin(*script[:2])
                self.wfile.write(script[2].encode())
            else:
                self._stream(script)

    def _stream(self, parts):
        self._begin(200, {"Content-Type": "text/event-stream"})
        self.wfile.write(b': ping\n\ndata: {"choices": []}\n\n')
        for part in parts:
            if part is HANG:
                return self._hang()
            # Three characters at a time, so that tags are split between events.
            cuts = range(0, len(part), 3)
            deltas = (
                [{"content": part[at : at + 3]} for at in cuts] if type(part) is str else [part]
            )
            for delta in deltas:
                self.wfile.write(
                    f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode()
                )
        self.wfile.write(b"data: [DONE]\n\n")

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _hang(self):
        with suppress(ConnectionError):
            self.rfile.read()
        self.server.hung_up.set()

    def log_message(self, *_):
        pass


@contextmanager
def scripted(*scripts):
    """Each request gets the next script, and the last repeats.

    A script is a list of texts and deltas to stream, or (status, headers, body), or HANG.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.scripts, server.asked, server.hung_up = scripts, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
