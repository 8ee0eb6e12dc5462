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
    ],
)
def test_a_table_of_keys_that_would_guard_less_than_it_seems_is_refused(tmp_path, table, message):
    (tmp_path / "keys").write_text(table)
    with pytest.raises(InvalidArgument, match=message):
        read_keys(tmp_path / "keys")
