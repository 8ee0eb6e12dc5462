"""How often `Write` fills a request for one poet, a rhyme and a length, with and without a metre.

python benchmarks/verse/constraints.py OUT

The rhymes are the books' 100 commonest end words. Poet, length and metre are drawn at random,
whether or not they suit the word. Answers are kept in OUT, so a second run goes on.
"""

import random
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from openings import written_openings

from fairverse import Client, Metre, Rhyme, rhymes, scan
from fairverse.serving.settings import STARTER
from fairverse.storage.progress import map_rows
from fairverse.verse.rhyme_dictionary import RhymeDictionary
from fairverse_cli.options import connect

WANTED = 5


def ask(client: Client, requests: Sequence[dict]) -> list[dict]:
    rows = []
    for request in requests:
        texts = [found.text for found in client.write(k=WANTED, **request).suggestions]
        exact = [
            text
            for text in texts
            if rhymes(text, request["rhyme_with"]) is Rhyme.FULL
            and scan(text).syllables == request["syllables"]
            and request["metre"] in (None, scan(text).metre)
        ]
        rows.append({**request, "lines": texts, "exact": len(exact)})
    return rows


def main(out: Path) -> None:
    dictionary, rng = RhymeDictionary.read(STARTER), random.Random(0)
    verses = [opening.second for opening in written_openings("test")]
    with connect(None, STARTER, ["sentiment", "generator"]) as client:
        for name, metres in (("no metre", [None]), ("a named metre", list(Metre))):
            requests = [
                {
                    "verse": rng.choice(verses),
                    "poets": [rng.choice(dictionary.poets)],
                    "rhyme_with": word,
                    "syllables": rng.randint(6, 12),
                    "metre": metres[number % len(metres)],
                }
                for number, (word, _) in enumerate(dictionary.uses.most_common(100))
            ]
            rows = map_rows(partial(ask, client), requests, out / name, 10)
            for label, own in {
                name: rows,
                **{m: rows[n::4] for n, m in enumerate(metres) if m},
            }.items():
                filled = sum(row["exact"] == WANTED for row in own)
                empty = sum(not row["lines"] for row in own)
                print(
                    f"{label}: {filled} of {len(own)} get five exact lines, and {empty} get nothing"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
