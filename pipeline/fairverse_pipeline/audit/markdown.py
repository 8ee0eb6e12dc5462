"""An audit as Markdown, for a pull request or a CI job's summary."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from fairverse_pipeline.audit import text

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=\S)|(?<=www)\.", re.I)


def _escaped(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(words.split()))


def _table(rows: Sequence[Sequence[str]]) -> str:
    head, *body = ("| " + " | ".join(map(_escaped, row)) + " |" for row in rows)
    return "\n".join([head, "|---|---|" + "--:|" * (len(rows[0]) - 2), *body])


def render(report: Mapping[str, Any]) -> str:
    notes = "\n".join(f"- {_escaped(note)}" for note in text.notes(report))
    blocks = ["# Fairverse audit", _escaped(report["verdict"]), *map(_table, text.tables(report))]
    return "\n\n".join([*blocks, notes]) + "\n"
