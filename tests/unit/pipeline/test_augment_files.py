"""Files of pairs as people save them, with no service behind."""

import csv
import json

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Example, Pair
from fairverse_pipeline.augment.job import Survey
from fairverse_pipeline.augment.output import Summary, journal
from fairverse_pipeline.augment.records import PairsFile, Record, Reject

PAIRS = [Pair("The café, at dawn", '"Come," she said'), Pair("The men", "wept")]
CLEAN = 'verse,next_verse,id\n"The café, at dawn","""Come,"" she said",1\nThe men,wept,2\n'
TABS = 'verse\tnext_verse\tid\nThe café, at dawn\t"Come," she said\t1\nThe men\twept\t2\n'


def read(tmp_path, content, name="pairs.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(PairsFile(tmp_path / name, **options))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        TABS,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("cp1252"),
        TABS.encode("utf-16"),
        'sep=;\nVerse;Next Verse;id;;\nThe café, at dawn;"""Come,"" she said";1;;\n;;;;\nThe men; wept ;2;;',
        f"My pairs\n\n{CLEAN}\n\nverse,next_verse,id\n",
    ],
    ids=["clean", "bare tabs", "excel", "old mac", "windows", "utf-16", "semicolons", "titled"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    records = read(tmp_path, content)
    assert [(r.pair, r.others) for r in records] == [
        (PAIRS[0], {"id": "1"}),
        (PAIRS[1], {"id": "2"}),
    ]


def test_json_lines_and_parquet_keep_the_types_of_other_columns(tmp_path):
    rows = [{"a": p.verse, "b": p.next_verse, "tags": [n]} for n, p in enumerate(PAIRS)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "pairs.parquet")
    expected = [Record(n + 1, pair, {"tags": [n]}) for n, pair in enumerate(PAIRS)]
    assert list(PairsFile(tmp_path / "pairs.parquet", "A", "b")) == expected
    assert (
        read(tmp_path, "\n".join(map(json.dumps, rows)), "p.jsonl", verse="a", next_verse="b")
        == expected
    )


def test_a_bad_row_costs_only_itself_and_names_its_line(tmp_path):
    rows = [
        "verse,next_verse",
        '"never closed,b',
        "a,b",
        "a,b,c",
        "a,",
        f"a,{'x' * 1001}",
        '"two\nlines",b',
        "y,z",
    ]
    records = read(tmp_path, "\n".join(rows))
    assert [r.line for r in records if isinstance(r, Record)] == [3, 7, 9]
    assert [(r.line, r.reason.split()[-1], r.row) for r in records if isinstance(r, Reject)] == [
        (2, "one", rows[1]),
        (4, "separator", rows[3]),
        (5, "blank", rows[4]),
        (6, "1,000", rows[5]),
    ]


def test_quotation_marks_in_bare_tabs_join_no_rows(tmp_path):
    records = read(tmp_path, 'verse\tnext_verse\na\t"Come in,\nb\tand sit."\n', "pairs.tsv")
    assert [record.pair for record in records] == [Pair("a", '"Come in,'), Pair("b", 'and sit."')]


@given(st.text('ab,"\n\r ', max_size=40))
def test_no_text_vanishes_from_any_table(tmp_path_factory, body):
    records = read(tmp_path_factory.mktemp("any"), f"verse,next_verse\n{body}")
    kept = "".join(
        r.row if isinstance(r, Reject) else r.pair.verse + r.pair.next_verse for r in records
    )
    assert [c for c in kept if c.isalpha()] == [c for c in body if c.isalpha()]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", "first,second\na,b", "--verse-column"),
        ("p.csv", "verse,next_verse,Verse\na,b,c", "two columns"),
        ("p.csv", "verse,next_verse,hard_negative\na,b,c", '"hard_negative" of its own'),
        ("p.csv", "verse,next_verse\n", "holds no pair"),
        ("p.jsonl", '{"first": "a"}', "line 1: verse is missing"),
        ("p.parquet", "verse,next_verse\na,b", "not a whole Parquet"),
        ("p.xlsx", "PK", "save it as CSV"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InvalidArgument, match=message):
        Survey.of(PairsFile(tmp_path / name))


def test_csv_output_runs_no_formula(tmp_path):
    with journal(tmp_path / "out.csv", Summary({}, ["=note", "n"], [0, 1])) as written:
        written.add(Example("=1+1", "-- and then", groups=("man", "boy")), {"=note": "@x", "n": -5})
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, row = csv.reader(stream)
    assert (header[5], row) == (
        "'=note",
        ["'=1+1", "'-- and then", "", "man, boy", "false", "'@x", "-5"],
    )


def test_rows_after_the_last_commit_are_cut_off_and_a_second_job_is_refused(tmp_path):
    out = tmp_path / "out.jsonl"

    def opened():
        return journal(out, Summary({"seed": 0}, [], [0, 1]))

    with pytest.raises(KeyboardInterrupt), opened() as written:
        written.add(Example("kept", "b"), {})
        written.commit()
        written.add(Example("lost", "b"), {})
        with pytest.raises(InvalidArgument, match="another job"), opened():
            pass
        raise KeyboardInterrupt
    with opened() as written:
        assert written.summary.rows == 1
    assert [json.loads(line)["verse"] for line in out.read_text().splitlines()] == ["kept"]


def test_a_file_in_two_encodings_is_never_garbled_in_silence(tmp_path):
    content = CLEAN.encode() + "The café,b,3\n".encode("cp1252")
    assert [type(record) for record in read(tmp_path, content)] == [Reject, Record, Record]
    assert [type(r) for r in read(tmp_path, content, encoding="utf-8")] == [Record, Record, Reject]


def test_utf_8_is_read_as_such_however_rare_its_characters(tmp_path):
    verse, more = "糕溉凹鲸" * 4, "The men went out,And wept for shame,2\n" * 3
    assert read(tmp_path, CLEAN.replace("The café, at dawn", verse) + more)[0].pair.verse == verse


@pytest.mark.parametrize("lines", [2, 201, 20_000])
@pytest.mark.parametrize("padding", ["", ",,"])
def test_a_quoted_cell_of_any_length_is_one_cell(tmp_path, lines, padding):
    poem = "\n".join(["one, two, three"] * lines)
    records = read(tmp_path, f'verse,next_verse,poem{padding}\na,b,"{poem}"{padding}\nc,d,e')
    assert records == [
        Record(2, Pair("a", "b"), {"poem": poem}),
        Record(2 + lines, Pair("c", "d"), {"poem": "e"}),
    ]


def test_a_row_of_many_lines_and_too_few_cells_is_set_aside_whole(tmp_path):
    row = 'a,"one\ntwo, three\nfour"'
    bad, good = read(tmp_path, f"verse,next_verse,id\n{row}\nc,d,1")
    assert (type(bad), bad.line, bad.row, good.line) == (Reject, 2, row, 5)


def test_two_stray_quotation_marks_do_not_cost_the_rows_between(tmp_path):
    records = read(tmp_path, 'verse,next_verse\n"Come in,b\nc,d\ne,and sit."')
    assert [type(record) for record in records] == [Reject, Record, Record]


def test_a_file_whose_every_row_reopens_a_quotation_is_read_row_by_row(tmp_path):
    records = read(tmp_path, "verse,next_verse\n" + 'a","b\n' * 20_000)
    assert [(type(r), r.line) for r in records] == [(Reject, n) for n in range(2, 20_002)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.csv", "verse,next_verse\r\na,b\rc\r\nd,e\r\n"),
        ("p.tsv", "verse\tnext_verse\na\tb\rc\nd\te"),
        ("p.jsonl", '\n{"verse":"a",\r"next_verse":"b\\rc"}\n{"verse":"d","next_verse":"e"}'),
    ],
)
def test_a_stray_carriage_return_splits_no_row(tmp_path, name, text):
    assert read(tmp_path, text, name) == [
        Record(2, Pair("a", "b\rc"), {}),
        Record(3, Pair("d", "e"), {}),
    ]


def test_a_stray_byte_costs_only_its_row_once_the_encoding_is_named(tmp_path):
    content = "verse,next_verse\n“So”,b\n".encode() + b"c,d\xff\n"
    with pytest.raises(InvalidArgument, match="line 3, column 4 has the byte 0xFF"):
        read(tmp_path, content)
    good, bad = read(tmp_path, content, encoding="utf-8")
    assert (good.pair, bad.line) == (Pair("“So”", "b"), 3)
    assert "character 4 is the byte 0xFF" in bad.reason


def test_mac_roman_pairs_are_read_when_it_is_named(tmp_path):
    assert [
        r.pair for r in read(tmp_path, CLEAN.encode("mac-roman"), encoding="mac-roman")
    ] == PAIRS


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (10**9, pyarrow.timestamp("ns"), "1970-01-01 00:00:01"),
        (1, pyarrow.timestamp("ns"), "1970-01-01 00:00:00.000000001"),
        (1, pyarrow.time64("ns"), "00:00:00.000000001"),
        (1, pyarrow.duration("ns"), "1 ns"),
        (2_932_897, pyarrow.date32(), "10000-01-01"),
        ([1, None], pyarrow.list_(pyarrow.duration("ns")), ["1 ns", None]),
        ({"t": 1}, pyarrow.struct({"t": pyarrow.duration("ns")}), {"t": "1 ns"}),
        ([float("nan")], pyarrow.list_(pyarrow.float64()), [None]),
    ],
)
def test_any_parquet_value_reaches_the_output(tmp_path, value, kind, expected):
    table = pyarrow.table({"verse": ["a"], "next_verse": ["b"], "x": pyarrow.array([value], kind)})
    pyarrow.parquet.write_table(table, tmp_path / "p.parquet")
    (record,) = PairsFile(tmp_path / "p.parquet")
    with journal(tmp_path / "out.jsonl", Summary({}, ["x"], [0, 1])) as written:
        written.add(Example("a", "b"), record.others)
    assert json.loads((tmp_path / "out.jsonl").read_text())["x"] == expected


def test_parquet_text_that_is_not_utf_8_costs_only_its_row(tmp_path):
    verses = pyarrow.array([b"a\xff", b"c"]).view(pyarrow.string())
    table = pyarrow.table({"verse": verses, "next_verse": ["b", "d"]})
    pyarrow.parquet.write_table(table, tmp_path / "p.parquet")
    bad, good = PairsFile(tmp_path / "p.parquet")
    assert (bad.reason, good.pair) == ("verse is not valid Unicode", Pair("c", "d"))
