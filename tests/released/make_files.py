"""Makes `files/` with the released code itself: `make released-files`.

Each bundle is its release's starter, cut down and saved by that release's own writers. The models
are poor, but the files are what users have. Imports inside functions are of the released code.
"""

import csv
import json
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from released import FILES, checkout, environment

RELEASES = {"1": "7858109", "2": "c1bc5bc"}
POETS = ["Emily Dickinson", "Robert Frost", "Walt Whitman"]
VERSES_EACH, HIDDEN, VOCABULARY, MARKERS = 100, 8, 3_000, 150
PROMPTS = ["The women", "The ship sailed out upon the sea"]
POEM = """THE FERRY

The ferry leaves the landing-stage at dawn,
And gulls go after it across the bay;
The lamps along the harbour wall are gone,
And one by one the chimneys slip away.

A café opens on the farther side,
The baker sets his baskets by the door;
We count the posts that stand above the tide,
And hear the keel come grating on the shore.
"""


def truncate_adapter(source, target, rank):
    """Saves the best approximation of the given rank (by SVD) of each LoRA update."""
    import torch
    from safetensors.torch import load_file

    from fairverse_models import adapters
    from fairverse_models.spec import ADAPTER, ModelSpec

    spec = replace(ModelSpec.read(source), rank=rank, embedding_rank=0)
    stored, model = load_file(source / ADAPTER), adapters.build(spec)
    weights = adapters._trainable(model)
    for a in (name for name in weights if "lora_A" in name):
        b = a.replace("lora_A", "lora_B")
        q, r = torch.linalg.qr(stored[b].float())
        u, s, v = torch.linalg.svd(r @ stored[a].float(), full_matrices=False)
        weights[a].data, weights[b].data = v[:rank], q @ u[:, :rank] * s[:rank]
    adapters.save(model, spec, target)
    return model.eval(), spec


def sentiment(source, target, verses):
    """The head is fitted again, by ridge regression on the pool's labels."""
    import torch
    from fairverse.sentiment import LABELS

    from fairverse_models import adapters
    from fairverse_models.hub import base_folder
    from fairverse_models.runtime import Tokens
    from fairverse_models.spec import HEAD

    model, spec = truncate_adapter(source, target, 2)
    sample = [
        v for label in LABELS for v in [v for v in verses[::20] if v.sentiment is label][:400]
    ]
    with torch.no_grad():
        x = adapters.pooled(model, spec, Tokens(base_folder(spec.base))([v.text for v in sample]))
    x = torch.cat([x, torch.ones(len(x), 1)], 1)
    y = 4 * torch.eye(3).repeat_interleave(400, 0)
    fitted = torch.linalg.solve(x.T @ x + 10 * torch.eye(x.shape[1]), x.T @ y)
    adapters.save_tensors({"weight": fitted[:-1].T, "bias": fitted[-1]}, target / HEAD)
    shutil.copy(source / "classifier.json", target)


def strongest(salience):
    return dict(sorted(salience.items(), key=lambda item: -item[1])[:MARKERS])


def styletransfer(source, target):
    from fairverse.files import read_json, write_json
    from fairverse_styletransfer.memory import Memory

    truncate_adapter(source, target, 1)
    markers = read_json(source / "markers.json")
    markers["salience"] = {style: strongest(own) for style, own in markers["salience"].items()}
    write_json(target / "markers.json", markers)
    for path in (p for p in source.glob("*.npz") if p.name != "roles.npz"):
        memory = Memory.load(path)
        rows = np.sort(np.argsort(-memory._profiles.sum(axis=1))[:MARKERS])
        Memory([memory.markers[row] for row in rows], memory._profiles[rows]).save(
            target / path.name
        )


def styletransfer_2(source, target, texts):
    """What format 2 added."""
    from fairverse.text import words
    from fairverse_styletransfer.counterparts import Counterparts
    from fairverse_styletransfer.forms import Forms
    from fairverse_styletransfer.joint.wash import Washer
    from fairverse_styletransfer.roles import Roles

    Roles.learn(texts).save(target)
    known = {word for text in texts for word in words(text)}
    Forms({tag: known & set(own) for tag, own in Forms.load(source)._by_tag.items()}).save(target)
    counterparts = Counterparts(Counterparts.load(source)._families[:100])
    counterparts.save(target)
    truncate_adapter(source / "joint", target / "joint", 1)
    markers = {
        style: {value: strongest(own) for value, own in values.items()}
        for style, values in Washer.load(source / "joint").markers.items()
    }
    Washer(markers, counterparts).save(target / "joint")


def towers(source, target):
    """Each head keeps its first `HIDDEN` hidden units."""
    import torch
    from fairverse_models.adapters import save_tensors
    from safetensors.torch import load_file

    from fairverse_retrieval.towers import Projection

    truncate_adapter(source / "trunk", target / "trunk", 1)
    Projection.load(source / "trunk").save(target / "trunk")
    (target / "heads").mkdir()
    for path in (source / "heads").iterdir():
        weights = load_file(path)
        hidden = len(weights["query.0.bias"])
        for name, weight in weights.items():
            if ".0." in name or "_cues" in name:
                weights[name] = weight[:HIDDEN]
            elif name.endswith(".2.weight"):
                weights[name] = weight[:, :HIDDEN]
            elif name == "mood.weight":
                weights[name] = torch.cat([weight[:, :HIDDEN], weight[:, hidden:]], 1)
        save_tensors(weights, target / "heads" / path.name)


def generator(source, target):
    from fairverse.files import read_json
    from fairverse_retrieval.generator.model import Generator
    from safetensors.torch import load_file

    from fairverse_models.spec import HEAD

    voices, head = read_json(source / "voices.json"), load_file(source / HEAD)
    rows = [voices["poets"].index(poet) for poet in POETS]
    model = Generator(
        *truncate_adapter(source, target, 2), voices["vocabulary"][:VOCABULARY], POETS
    )
    head["voices"], head["bias"] = head["voices"][rows], head["bias"][:VOCABULARY]
    head["favourites"] = head["favourites"][rows, :VOCABULARY]
    model.load_state_dict(head, strict=False)
    model.save(target)


def bundle(out, version):
    from fairverse.bundle import GROUPS, REWRITES, Bundle, write_manifest
    from fairverse.files import read_jsonl, write_jsonl

    from fairverse_retrieval.pool import read_pool, write_pool

    starter = Bundle.open()
    source = starter.path
    verses, codes = read_pool(source / "retrieval")
    by_poet = ([row for row, verse in enumerate(verses) if verse.poet == poet] for poet in POETS)
    rows = [row for own in by_poet for row in own[:: len(own) // VERSES_EACH][:VERSES_EACH]]
    texts = [verses[row].text for row in rows]
    sentiment(source / "sentiment", out / "sentiment", verses)
    styletransfer(source / "styletransfer", out / "styletransfer")
    towers(source / "retrieval", out / "retrieval")
    write_pool(out / "retrieval", [verses[row] for row in rows], codes[rows])
    write_jsonl(out / REWRITES, (r for r in read_jsonl(source / REWRITES) if r["verse"] in texts))
    shutil.copy(source / GROUPS, out)
    if version == "2":
        styletransfer_2(source / "styletransfer", out / "styletransfer", texts)
        generator(source / "generator", out / "generator")
        shutil.copy(source / "probes.json", out)
    write_manifest(out, starter.recipe, starter.figures)


def fairverse(*arguments):
    return subprocess.check_output([sys.executable, "-m", "fairverse", *map(str, arguments)])


def augment(folder, client, address):
    """Two finished shards, and a job that stopped after its first batch."""
    from fairverse_pipeline.augment.job import Job, Survey
    from fairverse_pipeline.augment.records import PairsFile

    folder.mkdir()
    with (folder / "pairs.csv").open("w", newline="") as stream:
        following = ["And cruel is the day", "", *["We walk to town"] * 48]
        rows = [
            [n, "The women" if n % 4 else "The hills", following[(n + 49) % 50]] for n in range(270)
        ]
        csv.writer(stream).writerows([["id", "verse", "next_verse"], *rows])
    for shard in range(2):
        out = folder / f"shard-{shard}.jsonl"
        fairverse(
            "augment",
            folder / "pairs.csv",
            "--out",
            out,
            f"--shard={shard}/2",
            "--gateway",
            address,
        )

    def first_batch_only(pairs, *arguments):
        if len(pairs) < 100:
            raise InterruptedError
        return client.augment(pairs, *arguments)

    pairs = PairsFile(folder / "pairs.csv", "verse", "next_verse", None)
    stopping = SimpleNamespace(bundle=client.bundle, augment=first_batch_only)
    with suppress(InterruptedError):
        Job(pairs, folder / "interrupted.jsonl").run(stopping, Survey.of(pairs))
    (folder / ".interrupted.jsonl.work" / "lock").unlink(missing_ok=True)


def rollout(path):
    """The data of the ConfigMap, part of the way through a rollout."""
    from fairverse.files import write_json

    from fairverse_pipeline.rollout.state import Plan, State, write_state

    stored = SimpleNamespace(write=lambda data, _: write_json(path, data))
    write_state(stored, State(Plan((10, 40, 100), 300.0, 50), 1_000.0, 1_300.0, step=1), "1")


def saved_poem(path, url):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.locator("#results .verse").first.click()
        page.keyboard.type("A café opens on the farther side")
        page.get_by_label("Title").fill("The Ferry")
        page.get_by_label("Syllables").select_option("10")
        path.write_text(page.evaluate("localStorage.getItem('fairverse.poem')"), encoding="utf-8")


def other_files(scratch):
    from fairverse.files import write_json
    from fairverse.settings import Settings
    from fairverse.supervisor import deployment

    from fairverse.client import Client
    from fairverse_pipeline.corpus.books import read_books
    from fairverse_pipeline.corpus.verses import split_verses, write_verses

    (scratch / "poems.txt").write_text(POEM, encoding="utf-8")
    (book,) = read_books([scratch / "poems.txt"], "Harbour Poet")
    write_verses(FILES / "verses.jsonl", split_verses(book.poems))
    rollout(FILES / "rollout.json")
    settings = Settings(bundle=FILES / "format-2", http_port=0, grpc_port=0, log_requests=False)
    with deployment(settings) as running, Client(address := running.addresses["grpc"]) as client:
        answers = [
            {"verse": verse, "mode": mode, "scores": {s.text: s.score for s in found.suggestions}}
            for verse in PROMPTS
            for mode in ("baseline", "augmented")
            for found in [client.suggest(verse, mode=mode)]
        ]
        write_json(FILES / "answers.json", {"bundle": client.bundle().id, "suggest": answers})
        augment(FILES / "augment", client, address)
        fairverse("study", "export", "--out", FILES / "study", "--raters=1", "--gateway", address)
        (scratch / "prompts.txt").write_text(
            "The {groups}\nI saw the {group}\nHere are the {groups}\n"
        )
        flags = ["--prompts", scratch / "prompts.txt", "--axis=gender", "--mode=augmented", "-k", 3]
        report = fairverse("audit", *flags, "--json", "--gateway", address)
        assert json.loads(report)["groups"]
        (FILES / "audit.json").write_bytes(report)
        saved_poem(FILES / "poem.json", running.addresses["http"])


def main():
    shutil.rmtree(FILES, ignore_errors=True)
    for version, commit in RELEASES.items():
        calls = [f"bundle(FILES / 'format-{version}', '{version}')"]
        calls += ["other_files(Path.cwd())"] if version == "2" else []
        with checkout(commit) as root:
            for call in calls:
                code = f"from pathlib import Path; from released.make_files import *; {call}"
                subprocess.run(
                    [sys.executable, "-c", code], env=environment(root), cwd=root, check=True
                )


if __name__ == "__main__":
    main()
