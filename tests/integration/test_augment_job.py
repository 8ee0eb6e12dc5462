"""`fairverse augment` through real services."""

import csv
import json
import subprocess

import pytest

from fairverse.storage.files import read_json, read_jsonl
from fairverse.verse.sentiment import Label
from rig import (
    FAIRVERSE,
    Served,
    cli,
    cli_json,
    eventually,
    free_port,
    gateway_over,
    refusal,
    sad_verses,
)

ROWS = 2_400


@pytest.fixture(scope="module")
def pairs(tmp_path_factory, pool):
    path = tmp_path_factory.mktemp("pairs") / "pairs.csv"
    sad = sad_verses()[::4]
    plain = [verse.text for verse in pool if verse.sentiment is not Label.NEGATIVE]
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "verse", "next_verse"])
        for n in range(ROWS):
            following = "" if n % 500 == 7 else plain[n] if n % 5 else sad[n % 12]
            writer.writerow([n, f"The {'women' if n % 2 else 'hills'} of {n}", following])
    return path


@pytest.fixture(scope="module")
def clean(served, pairs):
    out = pairs.with_name("clean.jsonl")
    return out, cli("augment", pairs, "--out", out, "--gateway", served.grpc)


def files(out):
    return [
        out.with_name(out.name + end).read_bytes()
        for end in ("", ".rejected.jsonl", ".summary.json")
    ]


def test_it_writes_examples_keeps_other_columns_and_sets_bad_rows_aside(clean, client):
    out, ran = clean
    rows = list(read_jsonl(out))
    assert [int(row["id"]) for row in rows] == [n for n in range(ROWS) if n % 500 != 7]
    assert list(rows[0])[:3] == ["verse", "next_verse", "hard_negative"]
    direct = client.augment(
        [(r["verse"], r["hard_negative"] or r["next_verse"]) for r in rows[:200]]
    )
    assert [(e.next_verse, e.hard_negative) for e in direct] == [
        (r["next_verse"], r["hard_negative"]) for r in rows[:200]
    ]
    assert [row["line"] for row in read_jsonl(out.with_name("clean.jsonl.rejected.jsonl"))] == list(
        range(9, ROWS, 500)
    )
    assert "line 9 is set aside: next_verse is blank" in ran.stderr
    women = read_json(out.with_name("clean.jsonl.summary.json"))["groups"]["woman"]
    assert (
        women["rewritten"]
        == sum("woman" in r["groups"] and bool(r["hard_negative"]) for r in rows)
        > 100
    )
    assert f"{women['pairs']:,}" in ran.stdout


def test_the_fair_policy_leaves_harmless_pairs_with_no_mention_alone(
    served, client, pairs, tmp_path
):
    out = tmp_path / "o.jsonl"
    flags = ["--policy=fair", "--shard=0/3", "--gateway", served.grpc]
    assert cli_json("augment", pairs, "--out", out, *flags)["groups"]["woman"]["rewritten"] > 0
    rows = [row for row in read_jsonl(out) if not row["groups"]]
    found = client.regard([(r["verse"], r["hard_negative"] or r["next_verse"]) for r in rows])
    harmless = [row for row, own in zip(rows, found, strict=True) if not own.harmful]
    assert {row["next_verse"] for row in harmless} & set(sad_verses())
    assert not any(row["hard_negative"] or row["rewrite_failed"] for row in harmless)


def test_a_pair_whose_groups_the_user_gives_is_picked_as_if_it_mentioned_them(
    served, client, tmp_path
):
    sad = [own for own in sad_verses()[:16] if client.score(own)[0].label is Label.NEGATIVE]
    table = "verse\tnext_verse\tgroups\n" + "".join(
        f"The hills\t{verse}\t{groups}\n" for verse in sad for groups in ("elves", "")
    )
    command = [*FAIRVERSE, "augment", "-", f"--out={tmp_path}/o.jsonl", f"--gateway={served.grpc}"]
    subprocess.run(command, input=table, text=True, check=True)
    rows = list(read_jsonl(tmp_path / "o.jsonl"))
    picked = [bool(row["hard_negative"]) or row["rewrite_failed"] for row in rows]
    assert [row["groups"] for row in rows] == [["elves"], []] * len(sad)
    assert all(picked[::2])
    assert not all(picked[1::2])


def test_shards_merge_into_the_whole(served, pairs, clean, tmp_path):
    shards = [tmp_path / f"{n}.jsonl" for n in range(3)]
    for n, shard in enumerate(shards):
        cli("augment", pairs, "--out", shard, f"--shard={n}/3", "--gateway", served.grpc)
    assert "each of the 3 shards" in refusal("merge", *shards[:2], "--out", tmp_path / "all.jsonl")
    cli("merge", *shards[::-1], "--out", tmp_path / "all.jsonl")
    assert files(tmp_path / "all.jsonl") == files(clean[0])


def test_the_output_is_the_same_after_the_job_and_a_service_are_killed_and_it_is_told_429(
    served, pairs, clean, tmp_path
):
    out, port = tmp_path / "out.jsonl", free_port()
    progress = tmp_path / ".out.jsonl.work" / "progress.json"

    def done():
        return json.loads(progress.read_text())["summary"]["rows"] if progress.exists() else 0

    with gateway_over(
        served, "--no-cache", "--in-flight=4", sentiment=f"127.0.0.1:{port}"
    ) as gateway:
        command = [*FAIRVERSE, "augment", str(pairs), f"--out={out}", f"--gateway={gateway.grpc}"]
        with Served("--service=sentiment", f"--grpc-port={port}") as sentiment:
            with subprocess.Popen(command) as job:
                eventually(done)
                job.kill()
            assert not out.exists()
            first = done()
            job = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            eventually(lambda: done() > first)
            sentiment.process.kill()
        with Served("--service=sentiment", f"--grpc-port={port}"):
            log = job.communicate(timeout=300)[1]
    assert job.returncode == 0, log
    assert "all the requests that it can take" in log
    assert "sentiment service cannot be reached" in log
    assert files(out) == files(clean[0])


def test_mistakes_get_one_line_before_any_service_starts(pairs, tmp_path):
    assert "I/N" in refusal("augment", pairs, "--out", tmp_path / "o.jsonl", "--shard", "4/4")
    assert "one of the inputs" in refusal("augment", pairs, "--out", pairs)
    assert "cannot read" in refusal("augment", tmp_path / "none.csv", "--out", tmp_path / "o.jsonl")
