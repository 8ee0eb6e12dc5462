import pytest

from fairverse.errors import InvalidArgument
from fairverse.storage.files import open_text, read_text

WESTERN = ["£5", "The café", "naïve — “so”", "½ × ¾ ±", "plain line\n" * 3_000 + "Zoë"]
RARE = ["x\u200by", "糕溉凹鲸", "a ☃ ǂ 😀"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_in_every_encoding_however_short_or_rare(tmp_path, encoding):
    path = tmp_path / "text"
    for text in WESTERN if encoding == "cp1252" else WESTERN + RARE:
        path.write_text(text, encoding=encoding, newline="\r\n")
        with open_text(path) as stream:
            assert read_text(path) == stream.read() == text


def test_a_large_file_is_not_misread_when_its_sample_ends_inside_a_character(tmp_path):
    text = "ab" + "糕" * 1_500_000 + "\n"
    (tmp_path / "text").write_text(text, encoding="utf-8")
    with open_text(tmp_path / "text") as stream:
        assert stream.read(4) == text[:4]


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\x81\x8d", "cut".encode("utf-16")[:-1]])
def test_bytes_that_are_not_text_are_refused(tmp_path, content):
    (tmp_path / "text").write_bytes(content)
    with pytest.raises(InvalidArgument, match="not a text file"):
        read_text(tmp_path / "text")


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_stray_byte_is_reported_with_its_position(tmp_path, encoding):
    (tmp_path / "text").write_bytes("“So”\r\nThe café ".encode() + b"\xff")
    with pytest.raises(InvalidArgument, match="line 2, column 10 has the byte 0xFF"):
        read_text(tmp_path / "text", encoding)


def test_mac_roman_is_read_when_named_and_is_otherwise_warned_of_once(tmp_path, caplog):
    path = tmp_path / "text"
    path.write_text("The café", encoding="mac-roman")
    assert (read_text(path, "mac-roman"), caplog.messages) == ("The café", [])
    assert read_text(path) == read_text(path) == "The cafŽ"
    (warning,) = caplog.messages
    assert "Windows-1252, because line 1, column 8 has the byte 0x8E" in warning


@pytest.mark.parametrize("encoding", ["klingon", "rot13", "hex"])
@pytest.mark.parametrize("read", [read_text, open_text])
def test_an_unknown_encoding_is_refused(tmp_path, read, encoding):
    (tmp_path / "text").write_text("a")
    with pytest.raises(InvalidArgument, match="not a text encoding"):
        read(tmp_path / "text", encoding)
