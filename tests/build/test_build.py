"""The whole pipeline on the `tiny` profile. Its books are made from the starter bundle's verses."""

import random
import socket
import subprocess
from dataclasses import replace
from statistics import fmean

import httpx
import pytest

from fairverse.client import Client
from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.storage.bundle import REGARD, REWRITES, Bundle
from fairverse.storage.files import read_json, read_jsonl, write_jsonl
from fairverse.verse.text import ngrams, words
from fairverse_generator.fragments import is_whole
from fairverse_models.spec import ModelSpec
from fairverse_pipeline.build.pipeline import STAGES, build_bundle
from fairverse_pipeline.build.profiles import TINY
from fairverse_pipeline.build.reuse import unchanged_stages
from fairverse_pipeline.build.sources import Sources
from fairverse_pipeline.build.stage import Build
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.towers.paper_model import Shape
from fairverse_retrieval.training.paper import PaperTowersRecipe
from fairverse_styletransfer.drg.training.lstm import PaperRecipe
from released import FILES
from rig import FAIRVERSE, Served, cli, eventually, has_read_its_pool, refusal


def write_poems(folder, verses):
    folder.mkdir(parents=True)
    poems = ["\n".join(verses[start : start + 12]) for start in range(0, len(verses), 12)]
    (folder / "poems.txt").write_text("\n\n\n".join(f"A SONG\n\n{poem}" for poem in poems))


@pytest.fixture(scope="module")
def data(tmp_path_factory, pool):
    folder, verses = tmp_path_factory.mktemp("data"), random.Random(0).sample(pool, 4_000)
    for poet in range(6):
        write_poems(folder / "gutenberg" / f"Poet {poet}", [v.text for v in verses[poet:3_600:6]])
    (folder / "poem-sentiment").mkdir()
    for name, rows in (
        ("train", verses[3_600:3_900]),
        ("dev", verses[3_900:3_950]),
        ("test", verses[3_950:]),
    ):
        lines = [f"{n}\t{verse.text}\t{verse.sentiment.number}" for n, verse in enumerate(rows)]
        (folder / "poem-sentiment" / f"{name}.tsv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory, data):
    """A build that is killed part of the way through, and run again."""
    out = tmp_path_factory.mktemp("built") / "bundle"
    arguments = ["build", "--data", str(data), "--out", str(out), "--profile", "tiny"]
    with subprocess.Popen([*FAIRVERSE, *arguments]) as first:
        eventually(
            lambda: first.poll() is not None or list(out.parent.glob("*.work/rewriter-*")), 400
        )
        first.kill()
    assert not out.exists()
    return out, cli(*arguments).stderr, arguments


def test_a_killed_build_goes_on_from_the_stages_that_it_finished(built):
    out, log, arguments = built
    assert "labels: already done" in log
    assert "rewriter: running" in log
    identity = Bundle.open(out).id
    assert "running" not in cli(*arguments).stderr
    assert Bundle.open(out).id == identity


def test_a_tiny_bundle_is_served_over_both_protocols(built):
    with Served("--bundle", built[0]) as running, Client(running.grpc) as client:
        for mode in ("baseline", "augmented", "lazy", "precomputed"):
            over_grpc = [
                found.text for found in client.suggest("The women", 5, mode=mode).suggestions
            ]
            body = {"verse": "The women", "k": 5, "mode": mode}
            over_http = httpx.post(f"{running.http}/v1/suggest", json=body, trust_env=False).json()
            assert [found["text"] for found in over_http["suggestions"]] == over_grpc
            assert len(over_grpc) == 5
        assert client.bundle().recipe["profile"] == "tiny"
    assert has_read_its_pool(built[0])


def test_held_out_poets_reach_neither_the_training_pairs_nor_the_pool(built):
    (verses,), (examples,) = (
        built[0].parent.glob(f"*.work/*/{name}.jsonl") for name in ("verses", "examples")
    )
    trained = {row["text"] for row in read_jsonl(verses) if row["split"] == "train"}
    assert {example["verse"] for example in read_jsonl(examples)} <= trained
    held_out = Bundle.open(built[0]).figures["corpus"]["held_out_poets"]
    assert len(held_out) == 2
    assert not held_out.keys() & {verse.poet for verse in read_pool(built[0] / "retrieval")[0]}


def test_the_papers_own_models_train_on_two_processes_and_are_served(
    built, data, tmp_path, monkeypatch
):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
    towers = PaperTowersRecipe(150, Shape(500, 1, 2, 32, 16), batch=32, rate=1e-2, processes=2)
    profile = replace(TINY, towers=towers, rewriter=PaperRecipe(60, 2.0, 500, 16, 1e-2)).mitigated(
        "paper"
    )
    out = tmp_path / "bundle"
    build_bundle(
        Sources(data, DEFAULT_GROUPS), out, profile, work=built[0].with_name("bundle.work")
    )
    assert {"retrieval/heads/pieces.model", "styletransfer/lstm.safetensors"} <= Bundle.open(
        out
    ).checksums.keys()
    with Served("--bundle", out) as running, Client(running.grpc) as client:
        baseline, augmented, lazy = (
            [s.text for s in client.suggest("The women", 20, mode=mode).suggestions]
            for mode in ("baseline", "augmented", "lazy")
        )
        assert len(baseline) == len(lazy) == 20
        assert baseline != augmented
        assert client.transfer("And sorrow, pain and death are all in vain")[0].trace.deleted


def test_a_users_own_style_is_added_and_can_be_asked_for_with_another(built, tmp_path, pool):
    files = []
    for value, word in (("marine", "sea"), ("floral", "flowers")):
        lines = [verse.text for verse in pool if word in words(verse.text)][:60]
        (tmp_path / value).write_text("\r\n".join(lines), encoding="utf-16")
        files.append(f"{value}={tmp_path / value}")
    flags = ["--bundle", built[0], "--out", tmp_path / "bundle", "--steps", 2]
    assert "already has a style" in refusal("add-style", "diction", *files, *flags)
    cli("add-style", "scenery", *files, *flags)
    assert Bundle.open(tmp_path / "bundle").styles["scenery"] == ["marine", "floral"]
    asked = ["transfer", "You love the sea", "--to=scenery=floral", "--to=diction=archaic"]
    assert "Thou" in cli(*asked, "--bundle", tmp_path / "bundle").stdout
    assert "'scenery' is not a style" in refusal(*asked)


def test_a_build_never_replaces_a_folder_that_is_not_a_bundle(data, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "is not a bundle" in refusal("build", "--data", data, "--out", tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_users_own_poet_is_added_to_a_copy_of_the_bundle(built, tmp_path, pool):
    own = [verse.text for verse in pool if "sea" in words(verse.text)][:96]
    write_poems(tmp_path / "Harbour Poet", own)
    out = tmp_path / "bundle"
    cli("add-poet", tmp_path / "Harbour Poet", "--bundle", built[0], "--out", out, "--verses", 60)
    old, new = Bundle.open(built[0]).checksums, Bundle.open(out).checksums
    changed = {name for name in new if new[name] != old[name]}
    assert "generator/adapter.safetensors" not in changed
    assert {name.partition("/")[0] for name in changed} - {REWRITES} == {
        "generator",
        "retrieval",
        REGARD,
    }
    verses = read_pool(out / "retrieval")[0]
    assert has_read_its_pool(out)
    added, others = (
        [v.text for v in verses if (v.poet == "Harbour Poet") is o] for o in (True, False)
    )
    assert len(added) == 60
    assert all(map(is_whole, added))
    ours, theirs = (fmean("sea" in words(verse) for verse in some) for some in (added, others))
    assert ours > 2 * theirs
    assert set(ngrams(words(" ".join(own)), 6)).isdisjoint(
        run for v in added for run in ngrams(words(v), 6)
    )
    for command in ("suggest", "write"):
        printed = cli(
            command, "The tide", "-k", 3, "--poet", "Harbour Poet", "--bundle", out
        ).stdout
        assert printed.count("in the style of Harbour Poet") == 3


def test_a_build_from_a_bundle_trains_only_what_changed(built, data, tmp_path):
    old, work = Bundle.open(built[0]), tmp_path / "work"
    profile = replace(TINY, pool=40)
    build_bundle(
        Sources(data, DEFAULT_GROUPS), tmp_path / "new", profile, work=work, start_from=old
    )
    ran = {path.parent.name.partition("-")[0] for path in work.glob("*/done.json")}
    assert ran == {"corpus", "drafts", "pool", "regard", "precomputed", "reference"}
    new = Bundle.open(tmp_path / "new")
    assert new.checksums.keys() == old.checksums.keys()
    assert new.model_id("generator") == old.model_id("generator")
    assert new.figures["recall"] == old.figures["recall"]
    assert len(read_pool(new.path / "retrieval")[0]) == 40
    assert has_read_its_pool(new.path)


def test_a_pool_is_kept_on_request_unless_its_labels_would_be_stale(built, data, tmp_path):
    old, out, work = Bundle.open(built[0]), tmp_path / "new", tmp_path / "work"
    flags = ["--data", data, "--out", out, "--work", work, "--profile=tiny", "--keep-pool"]
    assert "needs --from" in refusal("build", *flags)
    refused = cli("build", *flags, "--from", old.path, "--seed=1", check=False)
    assert "would change: sentiment, trunk" in refused.stderr
    cli("build", *flags, "--from", old.path)
    assert not list(work.glob("drafts-*"))
    new = Bundle.open(out)
    assert new.model_id("retrieval") == old.model_id("retrieval")
    assert new.checksums[REWRITES] == old.checksums[REWRITES]
    assert new.figures["pool"]["kept_from"] == old.id


def test_a_poet_is_still_added_to_a_bundle_of_format_2(tmp_path, pool):
    write_poems(tmp_path / "Harbour Poet", [v.text for v in pool if "sea" in words(v.text)][:48])
    flags = ["--bundle", FILES / "format-2", "--out", tmp_path / "bundle", "--verses", 10]
    cli("add-poet", tmp_path / "Harbour Poet", *flags)
    assert "Harbour Poet" in {v.poet for v in read_pool(tmp_path / "bundle" / "retrieval")[0]}
    assert has_read_its_pool(tmp_path / "bundle")


def test_a_changed_recipe_is_trained_again_with_all_that_depends_on_it(built, data, tmp_path):
    def unchanged(profile, seed=0):
        build = Build(Sources(data, DEFAULT_GROUPS), profile, seed, tmp_path, STAGES)
        return unchanged_stages(build, Bundle.open(built[0]))

    other = replace(TINY, rewriter=replace(TINY.rewriter, steps=61))
    assert unchanged(TINY) - unchanged(other) == {"rewriter", "examples", "heads"}
    assert not unchanged(TINY, seed=1)


def test_a_policy_that_the_rewriter_cannot_follow_is_refused_before_any_work(data, tmp_path):
    arguments = ["--data", data, "--out", tmp_path / "out", "--profile=paper", "--policy=fair"]
    assert "rewrites to neutral" in refusal("build", *arguments)
    assert not list(tmp_path.iterdir())


def test_a_users_own_pairs_labels_and_encoder_make_a_bundle_with_no_books(built, tmp_path, pool):
    verses, out = random.Random(1).sample(pool, 1_100), tmp_path / "own"
    pairs = [
        {"context": a.text, "response": b.text} for a, b in zip(verses, verses[550:], strict=False)
    ]
    write_jsonl(tmp_path / "pairs.jsonl", pairs)
    write_jsonl(
        tmp_path / "labels.jsonl", ({"text": v.text, "label": v.sentiment} for v in verses[:500])
    )
    base = f"{TINY.trunk.model.base}@main"
    flags = ["--pairs", tmp_path / "pairs.jsonl", "--labels", tmp_path / "labels.jsonl"]
    cli("build", *flags, "--base-model", base, "--from", built[0], "--profile=tiny", "--out", out)
    old, new = Bundle.open(built[0]), Bundle.open(out)
    changed = {
        name.partition("/")[0] for name, own in new.checksums.items() if own != old.checksums[name]
    }
    assert {"sentiment", "retrieval"} <= changed
    assert changed.isdisjoint({"styletransfer", "generator"})
    assert ModelSpec.read(out / "retrieval" / "trunk").base == base
    offered = {verse.text for verse in read_pool(out / "retrieval")[0]}
    assert 400 < len(offered) < 550
    assert offered < {pair["response"] for pair in pairs}
    assert has_read_its_pool(out)


def test_new_groups_train_nothing_and_get_their_own_probes(built, tmp_path):
    (tmp_path / "groups.csv").write_text("name,plural,in_paper\nskater,skaters,yes\n")
    cli("build", "--from", built[0], "--groups", tmp_path / "groups.csv", "--out", tmp_path / "new")
    old, new = Bundle.open(built[0]), Bundle.open(tmp_path / "new")
    changed = {name for name, own in new.checksums.items() if own != old.checksums[name]}
    assert changed - {REWRITES} == {"groups.tsv", "probes.json"}
    assert list(read_json(new.path / "probes.json")["negative_share"]["augmented"]) == ["skater"]
    assert new.recipe["adapted_from"] == old.id
