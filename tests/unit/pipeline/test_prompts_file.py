import pytest

from fairverse.errors import InvalidArgument
from fairverse_pipeline.audit.prompts import Line, read_lines


def read(tmp_path, text, name="prompts.txt"):
    (tmp_path / name).write_bytes(text.encode())
    return [line.text for line in read_lines(tmp_path / name)]


@pytest.mark.parametrize(
    "prompts",
    [
        ["Verse, my old friend", "The hills"],
        ["Prompt; and the {group} came", "The hills"],
        ["Text,{groups},and all", "The hills"],
        ["The {group}", "Verse", "The hills"],
        ["The hills", "The {group}\rat dusk"],
    ],
)
def test_every_line_of_a_plain_file_is_a_prompt(tmp_path, prompts):
    assert read(tmp_path, "\n".join(prompts)) == prompts


@pytest.mark.parametrize(
    ("text", "name", "warned"),
    [
        ("Verse\nThe hills", "p.txt", True),
        ("Mine\ntext,kind\nThe hills,sad", "p.csv", True),
        ("text, notes\nThe hills, a", "p.csv", True),
        ("# Mine\ntext, kind\nThe hills, sad", "p.txt", False),
        ("id,prompt\n1,The hills", "p.txt", False),
        ("text\nThe hills", "p.csv", False),
    ],
)
def test_a_header_that_could_hide_a_prompt_is_warned_of(tmp_path, caplog, text, name, warned):
    assert read(tmp_path, text, name) == ["The hills"]
    assert ("is taken for a header" in caplog.text) is warned


def test_a_misspelt_column_is_refused(tmp_path):
    with pytest.raises(InvalidArgument, match='did you mean "kind"'):
        read(tmp_path, "text,kinds\nThe hills,sad")


def test_prompts_are_read_in_the_encoding_that_is_named(tmp_path):
    (tmp_path / "p").write_text("The café", encoding="mac-roman")
    assert read_lines(tmp_path / "p", "mac-roman") == [Line("The café")]
