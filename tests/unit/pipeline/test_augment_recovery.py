"""A job and a merge among bad rows and damaged files, with a stand-in for the gateway."""

from types import SimpleNamespace

import pytest

from fairverse.errors import FairverseError, InvalidArgument, from_code
from fairverse.fairness.augmentation import Example
from fairverse.storage.files import read_json, read_jsonl, write_json
from fairverse_pipeline.augment.job import Job, Survey
from fairverse_pipeline.augment.merge import merge
from fairverse_pipeline.augment.output import rejects_path, summary_path
from fairverse_pipeline.augment.records import PairsFile

PAIRS = "verse,next_verse,id\na,b,1\nc,İ,2\ne,,3\ng,h,4\ni,j,5\n"
DAMAGED = [b"", b'{"job": {', b"[]", b'{"format": 1}', b'{"format": "one"}', b"\xff\xfe\xfd"]


def example(pair):
    if pair.next_verse == "slain":
        return Example(pair.verse, "slain", "", (pair.verse,), rewrite_failed=True, reason="No.")
    return Example(pair.verse, pair.next_verse)


def run(out, fails=lambda pair: False, code="INTERNAL", text=PAIRS, name="p.csv", **options):
    def augment(pairs, seed, policy):
        if any(map(fails, pairs)):
            raise from_code(code, "it broke")
        return list(map(example, pairs))

    bundle = SimpleNamespace(id="one", recipe={"rate": 0.5})
    out.with_name(name).write_text(text, encoding="utf-8")
    pairs = PairsFile(out.with_name(name))
    client = SimpleNamespace(augment=augment, bundle=lambda: bundle)
    return Job(pairs, out, **options).run(client, Survey.of(pairs))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def shards(tmp_path):
    paths = [tmp_path / f"{n}.jsonl" for n in range(2)]
    for n, path in enumerate(paths):
        run(path, shard=(n, 2))
    return paths


@pytest.mark.parametrize("code", ["INTERNAL", "INVALID_ARGUMENT"])
def test_a_row_that_the_gateway_fails_on_is_set_aside_and_the_job_goes_on(out, code):
    run(out, lambda pair: pair.next_verse == "İ", code)
    assert [row["id"] for row in read_jsonl(out)] == ["1", "4", "5"]
    failed, blank = read_jsonl(rejects_path(out))
    assert (failed["line"], failed["reason"]) == (3, "the gateway failed on it: it broke")
    assert (failed["row"], blank["line"]) == ({"verse": "c", "next_verse": "İ", "id": "2"}, 4)


@pytest.mark.parametrize("code", ["INTERNAL", "UNAUTHENTICATED"])
def test_a_gateway_that_fails_on_every_pair_stops_the_job(out, code):
    with pytest.raises(FairverseError, match="it broke"):
        run(out, lambda pair: True, code)
    assert not out.exists()


def test_declined_pairs_are_counted_alike_in_a_whole_job_and_in_merged_shards(out, tmp_path):
    text = "verse,next_verse\nman,slain\nman,slain\nhill,green\nboy,slain\n"
    whole = run(out, text=text)
    assert whole.totals == {"pairs": 4, "rewritten": 0, "failed": 3, "declined": 3}
    declined = {group: counts.get("declined") for group, counts in whole.groups.items()}
    assert declined == {"boy": 1, "man": 2, "none": None}
    assert "reason" not in next(read_jsonl(out))
    shards, merged = [tmp_path / f"{n}.jsonl" for n in range(2)], tmp_path / "merged.jsonl"
    for n, path in enumerate(shards):
        run(path, text=text, shard=(n, 2))
    merge(shards, merged)
    assert summary_path(merged).read_bytes() == summary_path(out).read_bytes()


def test_nan_in_the_input_is_null_in_the_output(out):
    run(out, text='{"verse": "a", "next_verse": "b", "x": [NaN, 1e999]}', name="p.jsonl")
    assert next(read_jsonl(out))["x"] == [None, None]


def test_replacing_an_output_is_warned_of_and_finding_it_finished_is_not(out, caplog):
    assert run(out) == run(out)
    assert "is replaced" not in caplog.text
    assert run(out, seed=1).job["seed"] == 1
    assert f"{out} exists, and is replaced" in caplog.text


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_job_whose_summary_or_checkpoint_is_damaged_runs_again(out, damage, caplog):
    whole = run(out)
    summary_path(out).write_bytes(damage)
    (work := out.with_name(".out.jsonl.work")).mkdir()
    (work / "progress.json").write_bytes(damage)
    assert run(out) == whole
    assert "summary.json is damaged" in caplog.text


def test_the_output_of_a_newer_release_is_left_alone(out):
    run(out)
    write_json(summary_path(out), {"format": 2})
    with pytest.raises(InvalidArgument, match="newer Fairverse"):
        run(out)


@pytest.mark.parametrize("damage", [*DAMAGED, b'{"index": 1}', b'{"index": 2}\n{"index": 2}', None])
@pytest.mark.parametrize("beside", [summary_path, rejects_path])
def test_a_merge_names_a_damaged_file_and_writes_nothing(shards, out, beside, damage):
    out.write_text("mine")
    beside(shards[0]).unlink()
    if damage is not None:
        beside(shards[0]).write_bytes(damage)
    with pytest.raises(InvalidArgument, match=r"0\.jsonl.* is (damaged|not a finished shard)"):
        merge(shards, out)
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    "edit", [{"rows": 9}, {"rows": "many"}, {"rejected": 0}, {"shard": [0]}, {"shard": [0, 0]}]
)
def test_a_merge_refuses_a_summary_that_miscounts(shards, out, edit):
    write_json(summary_path(shards[0]), read_json(summary_path(shards[0])) | edit)
    with pytest.raises(InvalidArgument, match="damaged"):
        merge(shards, out)
