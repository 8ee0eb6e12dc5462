"""What a job writes, from each kind of input, with a stand-in for the gateway."""

import base64
import gzip
import io
import json
from decimal import Decimal
from types import SimpleNamespace

import pyarrow
import pyarrow.parquet
import pytest

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Example
from fairverse.storage.files import read_jsonl, write_jsonl
from fairverse_pipeline.augment.job import Job, Survey
from fairverse_pipeline.augment.merge import merge
from fairverse_pipeline.augment.records import PairsFile
from fairverse_pipeline.datafiles import parquet_writing
from fairverse_pipeline.datafiles.reading import STANDARD_INPUT, on_disk

REPLIES = ["cruel night", "kind song", "slain", "", "cruel song", "kind night"]
ROWS = [{"verse": f"verse {at}", "next_verse": reply} for at, reply in enumerate(REPLIES)]
TABLE = "verse,next_verse\n" + "".join(f"{row['verse']},{row['next_verse']}\n" for row in ROWS)


def augment(pairs, seed, policy, about_people=False):
    return [
        Example(pair.verse, pair.next_verse.replace("cruel", "dear"), pair.next_verse)
        if "cruel" in pair.next_verse
        else Example(pair.verse, pair.next_verse, rewrite_failed=pair.next_verse == "slain")
        for pair in pairs
    ]


def run(source, out, **options):
    bundle, pairs = SimpleNamespace(id="one", recipe={"rate": 0.5}), PairsFile(source)
    client = SimpleNamespace(augment=augment, bundle=lambda: bundle)
    Job(pairs, out, **options).run(client, Survey.of(pairs))
    return out


@pytest.fixture
def source(tmp_path):
    (tmp_path / "pairs.csv").write_text(TABLE)
    return tmp_path / "pairs.csv"


def test_pairs_and_triplets_leave_out_failed_rewrites(source, tmp_path):
    out = tmp_path / "out.jsonl"
    positives = [row["positive"] for row in read_jsonl(run(source, out, layout="pairs"))]
    assert positives == ["dear night", "kind song", "dear song", "kind night"]
    assert list(read_jsonl(run(source, out, layout="triplets"))) == [
        {"anchor": "verse 0", "positive": "dear night", "negative": "cruel night"},
        {"anchor": "verse 4", "positive": "dear song", "negative": "cruel song"},
    ]
    with pytest.raises(InvalidArgument, match="give --format to merge"):
        merge([out], tmp_path / "all.jsonl")


@pytest.mark.parametrize(
    ("layout", "name", "loader"),
    [
        ("pairs", "o.jsonl.gz", "json"),
        ("triplets", "o.parquet", "parquet"),
        ("triplets", "o.csv", "csv"),
    ],
)
def test_sentence_transformers_trains_on_them_as_they_are(source, tmp_path, layout, name, loader):
    import sentence_transformers as library
    from datasets import Dataset
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    out = run(source, tmp_path / name, layout=layout)
    data = getattr(Dataset, f"from_{loader}")(str(out), cache_dir=str(tmp_path / "cache"))
    assert data.column_names == ["anchor", "positive", "negative"][: 2 + (layout == "triplets")]
    words = "? verse 0 1 4 5 cruel dear kind night song".split()
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    model = library.SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=8)])
    arguments = library.SentenceTransformerTrainingArguments(
        str(tmp_path / "run"), max_steps=30, learning_rate=0.2, save_strategy="no", use_cpu=True
    )
    loss = MultipleNegativesRankingLoss(model)
    library.SentenceTransformerTrainer(model, arguments, data, loss=loss).train()
    replies = [text for column in data.column_names[1:] for text in data[column]]
    nearest = model.similarity(model.encode(list(data["anchor"])), model.encode(replies)).argmax(1)
    assert nearest.tolist() == list(range(len(data)))


def as_parquet(table):
    pyarrow.parquet.write_table(table, sink := io.BytesIO())
    return sink.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace(",", ";").encode("utf-16"),
        gzip.compress(TABLE.encode()),
        gzip.compress("\n".join(map(json.dumps, ROWS)).encode("utf-8-sig")),
        as_parquet(pyarrow.Table.from_pylist(ROWS)),
    ],
    ids=["table", "gzipped table", "gzipped JSON", "parquet"],
)
def test_standard_input_and_gzip_give_what_a_plain_file_does(
    source, tmp_path, monkeypatch, content
):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(content)))
    with on_disk(STANDARD_INPUT) as path:
        packed = run(path, tmp_path / "piped.csv.gz").read_bytes()
    assert gzip.decompress(packed) == run(source, tmp_path / "plain.csv").read_bytes()


@pytest.mark.parametrize("damage", [lambda own: own[:-12], lambda own: own[:20] + own[30:]])
def test_a_damaged_gzip_file_is_refused(tmp_path, damage):
    (tmp_path / "p.csv.gz").write_bytes(damage(gzip.compress(TABLE.encode())))
    with pytest.raises(InvalidArgument, match="gzip"):
        run(tmp_path / "p.csv.gz", tmp_path / "out.jsonl")


@pytest.mark.parametrize(
    "cell", ["Elves, ents", "elves;Ents", "['elves', 'ents']", ["elves", "ents"]]
)
def test_a_groups_column_names_a_pairs_groups(tmp_path, cell):
    write_jsonl(tmp_path / "p.jsonl", [ROWS[0] | {"Groups": cell}, ROWS[1] | {"Groups": None}])
    rows = list(read_jsonl(run(tmp_path / "p.jsonl", tmp_path / "out.jsonl")))
    assert [(row["groups"], "Groups" in row) for row in rows] == [
        (["elves", "ents"], False),
        ([], False),
    ]


def test_parquets_other_columns_are_kept_exactly_whole_or_in_shards(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_writing, "_BATCH", 2)
    numbers = range(len(ROWS))
    others = pyarrow.table(
        {
            "blob": [b"\xff\0" + bytes([n]) for n in numbers],
            "time": pyarrow.array(numbers, pyarrow.timestamp("ns", "UTC")),
            "price": [Decimal(n) / 4 for n in numbers],
            "small": pyarrow.array([float("inf"), *numbers[1:]], pyarrow.float32()),
            "nested": [{"audio": [b"\x80"], "id": n} for n in numbers],
        }
    )
    table = pyarrow.Table.from_pylist(ROWS)
    for name in others.column_names:
        table = table.append_column(name, others[name])
    (source := tmp_path / "p.parquet").write_bytes(as_parquet(table))
    shards = [run(source, tmp_path / f"{n}.jsonl", shard=(n, 2)) for n in range(2)]
    merge(shards, tmp_path / "merged.parquet", pairs=source)
    for out, kept in (
        (run(source, tmp_path / "whole.parquet"), [0, 1, 2, 4, 5]),
        (tmp_path / "merged.parquet", [0, 1, 2, 4, 5]),
        (run(source, tmp_path / "odd.parquet", shard=(1, 2)), [1, 5]),
    ):
        written = pyarrow.parquet.read_table(out)
        assert written.select(others.column_names).equals(others.take(kept))
        assert written["verse"].to_pylist() == [f"verse {at}" for at in kept]
    assert base64.b64decode(next(read_jsonl(shards[1]))["blob"]) == b"\xff\0\1"
    with pytest.raises(InvalidArgument, match="not the file that these shards were made from"):
        merge(shards, tmp_path / "merged.parquet", pairs=tmp_path / "whole.parquet")


def test_json_values_keep_their_type_in_parquet_or_else_become_json_text(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_writing, "_BATCH", 1)
    first = {"n": 1, "late": None, "mixed": 1, "empty": {}, "huge": 2**70}
    second = {"n": 2.5, "late": ["a"], "mixed": "one"}
    write_jsonl(tmp_path / "p.jsonl", [ROWS[0] | first, ROWS[1] | second])
    written = pyarrow.parquet.read_table(run(tmp_path / "p.jsonl", tmp_path / "o.parquet"))
    assert written.select(list(first)).to_pydict() == {
        "n": [1, 2.5],
        "late": [None, ["a"]],
        "mixed": ["1", '"one"'],
        "empty": ["{}", None],
        "huge": [str(2**70), None],
    }
