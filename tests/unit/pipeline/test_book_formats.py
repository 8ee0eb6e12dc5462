"""Short books, sonnet sequences, and books that are not plain text."""

import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairverse_pipeline.corpus.books import read_books
from fairverse_pipeline.corpus.poems import find_poems
from fairverse_pipeline.corpus.xhtml import poems_in
from rig import ROOT

SHORT_BOOK = (ROOT / "tests/cases/short-book.txt").read_text()
FIRST = ["The ferry leaves the quay at four,", "And draws its wake across the bay;"]
SECOND = ["The gulls go half a mile or more,", "Then tire of it, and wheel away."]
LAMPS = ["the lamps are lit along the wall", "and one by one the boats come in"]
PROSE = "These pieces were written in the intervals of other work. " * 3


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    (book,) = read_books([tmp_path / name])
    return book


@pytest.mark.parametrize(
    "text",
    [
        SHORT_BOOK,
        SHORT_BOOK.replace("\n\n\n\n", "\n\n"),
        SHORT_BOOK.replace("PREFACE", "INTRODUCTION"),
        SHORT_BOOK.replace("PREFACE", "CONTENTS\n\nThe Lark\nThe Plough\n\n\nPREFACE"),
    ],
)
def test_unpunctuated_verse_is_found_after_a_preface(tmp_path, text):
    (poem,) = read(tmp_path, "book.txt", text).poems
    assert list(map(len, poem.stanzas)) == [4, 4]
    assert poem.verses[0] == "The lark is up before the plough"


def verses(count, name):
    return [f"The {name} is calling over hill {'o' * number}," for number in range(count)]


@pytest.mark.parametrize("is_book", [True, False])
@pytest.mark.parametrize("heading", ["{roman}.\n\n", "{roman}\n", "{arabic}\n\n", "  {arabic}.\n"])
def test_numbered_sonnets_are_a_poem_each_and_numbered_stanzas_are_one(heading, is_book):
    def found(*lengths):
        parts = [
            heading.format(roman="I" * number, arabic=number) + "\n".join(verses(length, name))
            for number, name, length in zip(
                (1, 2, 3), ("lark", "owl", "wren"), lengths, strict=True
            )
        ]
        poems = find_poems("\n\n".join(["BIRDS", *parts]), is_book=is_book)
        return [list(map(len, stanzas)) for stanzas in poems]

    assert found(14, 12, 14) == [[14], [12], [14]]
    assert found(8, 8, 14) == [[8, 8, 14]]


def page(body, kind="bodymatter"):
    return f"""<?xml version="1.0" encoding="utf-8"?>
    <html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">
    <head><title/><style>p {{ margin: 0 }}</style></head>
    <body epub:type="{kind}">{body}</body></html>"""


def spans(lines):
    return (
        "<p>\n" + "\n<br/>\n".join(f'<span class="i1">{text}</span>' for text in lines) + "\n</p>"
    )


def each(template, lines):
    return "\n".join(map(template.format, lines))


NOTED = [
    FIRST[0].replace("ferry", "<i>fer\xadry</i>") + '<a epub:type="noteref" href="#n">1</a>',
    '<span epub:type="pagebreak"/>' + FIRST[1].replace(" its ", "&#160;its\n"),
]
STANDARD_EBOOKS = f"""
    <article epub:type="z3998:poem">
      <header><h2>The Ferry</h2><blockquote epub:type="epigraph">{spans(LAMPS[::-1])}</blockquote></header>
      <section><h3 epub:type="z3998:roman">I</h3>{spans(NOTED)}</section>
      <section><h3 epub:type="z3998:roman">II</h3><p>{PROSE}</p>{spans(SECOND)}</section>
      <footer><p>Harbour Town</p></footer>
    </article>
    <article epub:type="z3998:poem"><!-- untitled -->{spans(LAMPS)}</article>"""


def with_stanzas(stanza):
    return f"""<h2>Preface</h2><p>Read these,<br/>or do not.</p><h2>The Ferry</h2><p>{PROSE}</p>
        {stanza(FIRST)}{stanza(SECOND)}<h2>Lamps</h2>{stanza(LAMPS)}"""


@pytest.mark.parametrize(
    "body",
    [
        STANDARD_EBOOKS,
        with_stanzas(lambda lines: f"<p>{'<br>'.join(lines)}"),
        with_stanzas(lambda lines: f"<pre>\n{each('  {}', lines)}\n</pre>"),
        with_stanzas(lambda lines: each("<p>{}</p>", lines) + "<p>&nbsp;</p>"),
        with_stanzas(lambda lines: f"<div>{each('<p>{}</p>', lines)}</div>"),
        with_stanzas(lambda lines: f"<div class='stanza'>{each('<div>{}</div>', lines)}</div>"),
        with_stanzas(
            lambda lines: (
                f"<div class='stanza'>{each('<span class=i0>{}<br/></span>', lines)}</div>"
            )
        ),
    ],
    ids=["standard ebooks", "breaks", "pre", "paragraphs", "grouped", "divs", "gutenberg"],
)
def test_marked_up_verse_is_read_and_nothing_else(tmp_path, body):
    poems = read(tmp_path, "poems.xhtml", page(body)).poems
    assert [poem.stanzas for poem in poems] == [[FIRST, SECOND], [LAMPS]]


def test_marked_up_sonnets_under_numerals_are_a_poem_each():
    body = "".join(
        f"<h3>{n}</h3>{spans(verses(14, bird))}" for n, bird in enumerate(["owl", "jay"])
    )
    assert len(poems_in(page(f'<section epub:type="z3998:poem">{body}</section>'))) == 2


def epub(path, documents):
    items = each(
        '<item id="{0}" href="text/{0}%20.xhtml" media-type="application/xhtml+xml"/>',
        sorted(documents),
    )
    files = {
        "META-INF/container.xml": """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
            <rootfiles><rootfile full-path="epub/content.opf"/></rootfiles></container>""",
        "epub/content.opf": f"""<package xmlns="http://www.idpf.org/2007/opf">
            <metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
            <dc:creator>Zoë Marsh</dc:creator></metadata>
            <manifest>{items}</manifest>
            <spine>{each('<itemref idref="{}"/>', documents)}</spine></package>""",
        **{f"epub/text/{name} .xhtml": text for name, text in documents.items()},
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def test_an_epub_gives_its_poet_and_its_poems_in_reading_order_packed_or_not(tmp_path):
    documents = {
        "z": page(spans(SECOND)),
        "colophon": page(spans(LAMPS), "backmatter"),
        "a": page(spans(FIRST)),
    }
    (book,) = read_books([epub(tmp_path / "book.EPUB", documents).parent])
    assert (book.poet, [poem.verses for poem in book.poems]) == ("Zoë Marsh", [SECOND, FIRST])
    with zipfile.ZipFile(book.path) as archive:
        archive.extractall(tmp_path / "unpacked")
    poems = [poem for own in read_books([tmp_path / "unpacked"]) for poem in own.poems]
    assert [(poem.poet, poem.verses) for poem in poems] == [(book.poet, FIRST), (book.poet, SECOND)]


def test_an_epub_that_is_damaged_anywhere_gives_its_verses_or_a_reason(tmp_path):
    path = epub(tmp_path / "book.epub", {"a": page(spans(FIRST))})
    whole, problems = path.read_bytes(), 0
    for at in range(0, len(whole), 13):
        path.write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        (book,) = read_books([path])
        assert "damaged" in book.problem or book.poems[0].verses == FIRST
        problems += bool(book.problem)
    assert problems


@pytest.mark.parametrize(
    ("name", "named"), [("poems.rtf", ".rtf"), ("poems.txt", ".rtf"), ("poems.DOCX", "Word")]
)
def test_a_word_processors_file_is_refused_by_name(tmp_path, name, named):
    (tmp_path / name).write_text("{\\rtf1\\ansi\n" + each("{}\\par", FIRST + SECOND) + "}")
    for path in (tmp_path, tmp_path / name):
        (book,) = read_books([path])
        assert not book.poems
        assert named in book.problem and "save it as plain text" in book.problem


TAGS = "<p>|</p>|<br/>|<h2>|</h2>|<div class=stanza>|</div>|<pre>|<span>|<article>|<!--|I|Notes"


@settings(max_examples=30)
@given(st.lists(st.text(max_size=5) | st.sampled_from([*TAGS.split("|"), *FIRST, "<div>" * 400])))
def test_any_markup_gives_only_clean_verses(pieces):
    for poem in poems_in("".join(pieces)):
        assert all(verse == " ".join(verse.split()) != "" for stanza in poem for verse in stanza)
