import pytest

from fairverse.errors import InvalidArgument
from fairverse_gateway.admission import read_keys

SLOW, FREE = "slow-" + "s" * 16, "free-" + "f" * 16


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,key\na,short", "line 2: a key needs"),
        (f"name,key,limit\na,{FREE},5", '"limit" is no column'),
        ("name,key", "no key"),
        (f"name,key\n# a,{FREE}", "no key"),
        ('name,key\n# "a note, or two\na,short', "line 3: a key needs"),
        (f"name,key,per_minute,per_minute\na,{FREE},5,", 'two columns are named "per_minute"'),
    ],
)
def test_a_table_of_keys_that_would_guard_less_than_it_seems_is_refused(tmp_path, table, message):
    (tmp_path / "keys").write_text(table)
    with pytest.raises(InvalidArgument, match=message):
        read_keys(tmp_path / "keys")


@pytest.mark.parametrize("name", ["#old", "# old", "  # old", "// old", '"# old"'])
def test_a_line_that_is_commented_out_is_not_a_key(tmp_path, name):
    (tmp_path / "keys").write_text(f"# Ours\nname,key\n{name},{SLOW}\nteam #2,{FREE}\n")
    assert [key.name for key in read_keys(tmp_path / "keys").values()] == ["team #2"]
