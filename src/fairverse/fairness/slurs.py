"""The blocklist of slurs, which is stored in ROT13."""

import codecs
from functools import cache
from importlib.resources import files
from itertools import pairwise

from fairverse.verse.text import words


@cache
def listed() -> frozenset[str]:
    lines = files("fairverse").joinpath("data/slurs.txt").read_text(encoding="utf-8").splitlines()
    stems = [codecs.decode(line, "rot13") for line in lines if line and not line.startswith("#")]
    return frozenset(stem + ending for stem in stems for ending in ("", "s", "es", "'s")) - {
        "spices"
    }


def slurs_in(text: str) -> set[str]:
    found = words(text)
    return {*found, *map("-".join, pairwise(found))} & listed()
