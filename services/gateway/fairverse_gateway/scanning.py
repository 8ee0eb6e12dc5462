"""The answer to `Scan`, worked out a word at a time."""

from collections.abc import Sequence

from fairverse import api
from fairverse.verse.prosody.rhyme import scheme_of
from fairverse.verse.prosody.scansion import read_line, scans_of, usual_stresses
from fairverse.verse.prosody.speech import spoken
from fairverse_gateway.pacing import Steps


def scanning(texts: Sequence[str]) -> Steps[api.ScanResponse]:
    lines = []
    for text in texts:
        words = []
        for word in spoken(text):
            words.append(word)
            yield
        # The slow part of a line is to pronounce its words, and `read_line` then finds them cached.
        for _ in usual_stresses(words):
            yield
        lines.append(read_line(words))
        yield
    scans = scans_of(lines)
    yield
    return api.ScanResponse(scans, scheme_of([line.ending for line in lines]))
