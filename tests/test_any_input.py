"""Any Unicode through the parsers, and any request that the OpenAPI spec suggests."""

import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from fairverse.fairness.mentions import replace
from fairverse.fairness.tone import is_contemptuous, is_grieving
from fairverse.verse.prosody import scan
from fairverse_pipeline.corpus.books import read_books

WORDS = st.sampled_from(
    ["the ", "women", "old men", " İ", "'s ", "\n", "\n\n", "The sea is wide", "—", "12"]
)
TEXT = st.lists(st.one_of(st.text(max_size=8), WORDS), max_size=20).map("".join)


@given(TEXT)
def test_mentions_lie_inside_any_text_and_can_be_replaced(detector, text):
    found = detector.find(text)
    assert all(0 <= mention.start < mention.end <= len(text) for mention in found)
    assert (replace(text, found, "zebu", "zebus") != text) == bool(found)
    assert not (is_grieving(text) and is_contemptuous(text))


@given(TEXT)
def test_any_text_scans_to_a_stress_for_each_syllable(text):
    scanned = scan(text)
    assert len(scanned.stress) == scanned.syllables
    assert set(scanned.stress) <= {"w", "s"}


@given(TEXT)
def test_any_file_gives_verses_or_a_reason(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("book") / "book.txt"
    path.write_text(text, encoding="utf-8")
    (book,) = read_books([path])
    assert book.poems or book.problem
    assert all(verse.strip() and "\n" not in verse for poem in book.poems for verse in poem.verses)


def test_schemathesis_finds_no_server_error(served, tmp_path):
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    flags = [
        f"--checks={checks}",
        "--max-examples=25",
        "--seed=0",
        "--phases=coverage,fuzzing",
        "--generation-database=none",
    ]
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{served.http}/openapi.json",
        *flags,
    ]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-4_000:]
