import math

import pytest

from fairverse.storage.files import read_json, read_jsonl, write_json, write_jsonl
from fairverse.storage.tables import read_table


@pytest.mark.parametrize("stray", ["\r", "\x0b", "\x0c", "\x85", "\u2028"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_a_line_end_ends_a_row(tmp_path, stray, end):
    (tmp_path / "t").write_bytes(f"a,b{end}one{stray}two,x{end}three,y".encode())
    assert read_table(tmp_path / "t", ["a"]) == [
        (2, {"a": f"one{stray}two", "b": "x"}),
        (3, {"a": "three", "b": "y"}),
    ]


def test_carriage_returns_end_the_rows_of_an_old_mac_file(tmp_path):
    (tmp_path / "t").write_bytes(b'a,b\r"one\ntwo",x\rthree,y\r')
    assert [row["a"] for _, row in read_table(tmp_path / "t", ["a"])] == ["one\ntwo", "three"]


def test_json_holds_null_where_a_number_is_not_finite(tmp_path):
    value = {"a": [math.nan, {"b": -math.inf}, 0.1], "c": "NaN"}
    write_json(tmp_path / "one", value)
    write_jsonl(tmp_path / "many", [value])
    expected = {"a": [None, {"b": None}, 0.1], "c": "NaN"}
    assert [read_json(tmp_path / "one"), *read_jsonl(tmp_path / "many")] == [expected] * 2
