import json
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairverse_pipeline.corpus.books import Poem, read_books
from fairverse_pipeline.corpus.poems import find_poems
from fairverse_pipeline.corpus.verses import pairs, split_verses
from rig import cli, refusal

BODY = """
CONTENTS

  The Ferry                 1
  Lamps                     2



PREFACE

These few pieces were written in the intervals of other work, and they are
offered with no more apology than their shortness supplies. The reader who
tires of them will at least not have been detained for long by any of them.



THE FERRY

I.

  THE FERRY leaves the landing-stage at four,[1]
    And _slowly_ draws its wake across the bay;
  The gulls go with it half a mile or more,          3
    Then tire of it, and turn, and drift away.

II.

  I watch the water closing where it passed, and think of all the
      crossings I have made,
  And of the naïve boy who made the last.

  HARBOUR TOWN, 1871.

[1] The early boat has since been given up, and the pier is now a ruin
that the town has twice refused to mend.



Lamps.

_Keeper._ The lamps are lit along the harbour wall,
And one by one the little boats come in.

[_He goes to the window._]

_Wife._ I count them, and I cannot count them all,
For fog is rising where the tides begin.



INDEX OF FIRST LINES

The ferry leaves the landing-stage at four, 1
The lamps are lit along the harbour wall, 2
"""
POEMS = [
    [
        [
            "The ferry leaves the landing-stage at four,",
            "And slowly draws its wake across the bay;",
            "The gulls go with it half a mile or more,",
            "Then tire of it, and turn, and drift away.",
        ],
        [
            "I watch the water closing where it passed, and think of all the crossings I have made,",
            "And of the naïve boy who made the last.",
        ],
    ],
    [
        ["The lamps are lit along the harbour wall,", "And one by one the little boats come in."],
        ["I count them, and I cannot count them all,", "For fog is rising where the tides begin."],
    ],
]
LICENCE = "You may copy it,\nYou may give it away,\nYou may use it again,\nUnder these terms.\n"
START = "*** START OF THIS PROJECT GUTENBERG EBOOK FERRIES ***"
END = "*** END OF THIS PROJECT GUTENBERG EBOOK FERRIES ***"


def book(body=BODY, start=START):
    return (
        f"Title: Ferries\nAuthor: Anonymous\n\n{LICENCE}\n{start}\n\n{body}\n\n{END}\n\n{LICENCE}"
    )


def stanzas_in(tmp_path, saved):
    (tmp_path / "book.txt").write_bytes(saved)
    return [poem.stanzas for poem in read_books([tmp_path])[0].poems]


@pytest.mark.parametrize(
    "start",
    [
        START,
        "***START OF THE PROJECT GUTENBERG EBOOK FERRIES, AND\nOTHER POEMS***",
        "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
    ],
)
def test_a_book_gives_its_verse_and_nothing_else(tmp_path, start):
    assert stanzas_in(tmp_path, book(start=start).encode()) == POEMS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16"])
def test_encoding_and_line_ends_make_no_difference(tmp_path, encoding):
    assert stanzas_in(tmp_path, book().replace("\n", "\r\n").encode(encoding)) == POEMS


def test_licence_text_inside_a_book_does_not_cut_it_short(tmp_path):
    body = BODY.replace("Lamps.\n", f"{END}\n\n{LICENCE}\n{START}\n\n\nLamps.\n")
    assert stanzas_in(tmp_path, book(body).encode()) == POEMS


OWN = [["the kettle ticks", "and settles"], ["outside, the bins", "lean into the rain"]]
OTHER = [["in 1999 we met", "i keep the ticket still"]]


@pytest.mark.parametrize(
    "text",
    [
        "Kitchen\n\n{}\n\n{}\n\nTicket Stub\n\n{}",
        "# kitchen\n\n{}\n\n{}\n\n# ticket stub\n\n{}",
        "KITCHEN\n{}\n\n{}\n\nTICKET STUB\n{}\n",
        "Kitchen\nby Anonymous\n\n{}\n\n{}\n\n\n\nThe last ticket\n\n{}\n\nMarch 2021",
        "Kitchen\n{}\n\n{}\n\nTicket Stub\n{}",
        "Notes on a Kitchen\n\n{}\n\n{}\n\nIndex of Small Things\n\n{}",
        "{}\n\n{}\n\n\n{}",
    ],
)
def test_a_users_own_poems_are_read_as_people_type_them(tmp_path, text):
    typed = text.format(*("\n".join(stanza) for stanza in OWN + OTHER))
    assert stanzas_in(tmp_path, typed.encode()) == [OWN, OTHER]


def test_a_users_prose_is_not_verse(tmp_path):
    prose = dedent("""\
        I wrote these over two winters, mostly on the train, and I have not tried to
        put them in any order but the one in which they came. Some of them were read
        aloud to friends, who were kind about them, and some have never been shown to
        anyone at all.""")
    assert stanzas_in(tmp_path, f"{prose}\n\n\n{chr(10).join(OTHER[0])}".encode()) == [OTHER]


def test_a_poem_that_two_books_print_is_kept_once(tmp_path):
    (tmp_path / "a.txt").write_text(book())
    (tmp_path / "b.txt").write_text(book(BODY.replace("bay;", "Bay,").replace("drift", "wheel")))
    first, second = read_books([tmp_path])
    assert (len(first.poems), len(second.poems), second.reprinted) == (2, 0, 2)


def test_splits_hold_out_whole_poets_and_whole_poems_of_the_rest():
    poems = [
        Poem(f"{poet}:{n}", f"poet {poet}", [[f"{poet} {n} a", "b"], ["c", "d"]])
        for poet in range(8)
        for n in range(30)
    ]
    verses = split_verses(poems)
    splits = {p.poet: {v.split for v in verses if v.poet == p.poet} for p in poems[::30]}
    assert sorted(map(sorted, splits.values())) == [
        ["dev"],
        *[["dev", "test", "train"]] * 6,
        ["test"],
    ]
    assert len({(verse.poem, verse.split) for verse in verses}) == len(poems)
    assert {following.text for _, following in pairs(verses)} == {"b", "d"}


def test_the_command_reports_each_book_and_warns_of_an_empty_one(tmp_path):
    (tmp_path / "ferries.txt").write_text(book())
    (tmp_path / "empty.txt").write_text(book("NOTHING HERE"))
    (tmp_path / "picture.txt").write_bytes(bytes(range(256)))
    ran = cli("corpus", tmp_path, "--out", tmp_path / "verses.jsonl")
    assert "empty.txt gave nothing" in ran.stderr
    assert "picture.txt gave nothing" in ran.stderr
    assert "10 verses, which make 6 pairs" in ran.stdout
    first = json.loads((tmp_path / "verses.jsonl").read_text().splitlines()[0])
    assert (first["text"], first["poet"], first["stanza"]) == (POEMS[0][0][0], "Anonymous", 1)


def test_the_command_never_writes_over_its_input(tmp_path):
    (tmp_path / "a.txt").write_text(book())
    assert "one of the inputs" in refusal("corpus", tmp_path, "--out", tmp_path / "a.txt")
    assert "does not exist" in refusal("corpus", tmp_path / "b.txt", "--out", tmp_path / "out")
    assert (tmp_path / "a.txt").read_text() == book()


@given(st.lists(st.text(max_size=30) | st.sampled_from(BODY.split("\n"))), st.booleans())
def test_any_text_gives_only_clean_verses(lines, is_book):
    for poem in find_poems("\n".join(lines), is_book=is_book):
        assert all(verse and verse == verse.strip() for stanza in poem for verse in stanza)
