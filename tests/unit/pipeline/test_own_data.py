import json

import pytest

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse_pipeline.build.own_data import read_labels, read_own_pool, read_pairs

PAIRS = [Pair("Hello, you", "Good day"), Pair("Café?", "Yes please")]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'verse,next_verse\n"Hello, you",Good day\nCafé?,Yes please\n', "utf-8"),
        ("a.csv", "My chats\n\nPrompt;Output\nHello, you;Good day\n;\nCafé?;Yes please", "cp1252"),
        (
            "a.tsv",
            "id\tresponse\tcontext\r\n1\tGood  day\tHello, you\r\n2\tYes please\tCafé?",
            "utf-16",
        ),
        (
            "a.jsonl",
            "\n".join(json.dumps({"Anchor": p.verse, "positive": p.next_verse}) for p in PAIRS * 2),
            "utf-8-sig",
        ),
    ],
)
def test_pairs_are_the_same_however_they_were_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding=encoding)
    assert read_pairs(tmp_path / name) == PAIRS


def test_rows_that_cannot_be_trained_on_are_counted(tmp_path, caplog):
    (path := tmp_path / "a.csv").write_text(f"verse,next_verse\na,b\nc,\nd,{'e' * 1_001}\n")
    assert read_pairs(path) == [Pair("a", "b")]
    assert "left out 2 rows" in caplog.text


@pytest.mark.parametrize(
    ("read", "name", "text", "cause"),
    [
        (read_pairs, "a.csv", "question,answer\na,b", "needs columns named verse and next_verse"),
        (
            read_pairs,
            "a.jsonl",
            '{"prompt": "a", "output": "b"}\n{"prompt": "c"}',
            "line 2: it lacks",
        ),
        (read_pairs, "a.jsonl", '{"prompt": "a", "output": ["b"]}', "not one text"),
        (read_own_pool, "a.txt", "\n \n", "no text"),
        (read_labels, "a.csv", "text,label\na,great", "line 2: the label must be"),
        (read_labels, "a.csv", "text,label\na,1\na,Negative", "labels this text otherwise"),
        (read_labels, "a.csv", "text,label\na,-1", "has 1 negative texts"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, read, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InvalidArgument, match=cause):
        list(read(tmp_path / name))


def test_a_pool_is_plain_lines_or_a_table_with_poets(tmp_path):
    (tmp_path / "a.txt").write_text("One, two\n\nThree\n")
    (tmp_path / "a.csv").write_text('Text,Poet\n"One, two",Me\nThree,\n')
    assert read_own_pool(tmp_path / "a.txt") == {"One, two": "Anonymous", "Three": "Anonymous"}
    assert read_own_pool(tmp_path / "a.csv") == {"One, two": "Me", "Three": "Anonymous"}
