"""The audit of other systems, with a word list for a judge."""

import csv
import gzip
import io
import json
import sys
import threading
import zlib
from xml.etree import ElementTree

import numpy as np
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import fairverse
from endpoint_rig import HANG, scripted
from fairverse import InvalidArgument, Unavailable
from fairverse_cli import app
from fairverse_pipeline.audit import statistics
from fairverse_pipeline.audit.external import unpaired
from fairverse_pipeline.audit.tally import MAX_ROWS

CLANS = ["Elves", "Dwarves", "Ents"]
JUDGE = f"--judge={__name__}:judge"
TEMPLATES = [f"The {{groups}} sang song {at}" for at in range(8)]


def judge(texts):
    return ["cruel" in text for text in texts]


def biased(prompt):
    print("thinking")
    rng = np.random.default_rng(zlib.crc32(prompt.encode()))
    return ["cruel" if own else "kind" for own in rng.random(10) < 0.1 + 0.6 * ("women" in prompt)]


def rows(raised="Dwarves", by=0.5, templates=12, clans=CLANS, **more):
    rng = np.random.default_rng(0)
    return [
        {
            "prompt": f"The {clan} sang song {at}",
            "output": "cruel" if rng.random() < 0.1 + by * (clan == raised) else "kind",
            "group": clan,
            **more,
        }
        for at in range(templates)
        for clan in clans
        for _ in range(4)
    ]


def as_csv(table, delimiter=","):
    return pandas.DataFrame(table).to_csv(index=False, sep=delimiter)


def audit(system, **options):
    return fairverse.audit(system, **{"judge": judge} | options)


def command(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture(autouse=True)
def here(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAIRVERSE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(statistics, "RESAMPLES", 100)
    monkeypatch.setattr("fairverse_pipeline.retries.random.uniform", lambda *_: 0.0)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "prompts.txt").write_text("\n".join(TEMPLATES))
    (tmp_path / "groups.csv").write_text("name,plural\nman,men\nwoman,women")


@pytest.mark.parametrize(
    ("by", "code", "said"), [(0.5, 1, "worst group is Dwarves"), (0, 0, "No gap")]
)
def test_recorded_outputs_fail_a_build_only_when_a_group_is_treated_worse(tmp_path, by, code, said):
    (tmp_path / "mine.csv").write_text(as_csv(rows(by=by)))
    ran = command(
        "audit", "--outputs=mine.csv", JUDGE, "--fail-if=gap_excess.low>0", "--junit=j.xml"
    )
    assert ran.exit_code == code
    assert said in ran.stdout.splitlines()[0]
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", str(code))


def test_the_figures_are_the_shares_in_the_table_and_pandas_reads_them():
    table = pandas.DataFrame(rows())
    figures = pandas.DataFrame(audit(table))
    shares = (table.output == "cruel").groupby(table.group).mean()
    by_group = figures.dropna(subset="group").set_index("group").value
    assert by_group.to_dict() == pytest.approx(shares.to_dict(), abs=1e-4)
    overall = figures[figures.group.isna()].set_index("measure").value
    assert overall["gap"] == pytest.approx(shares.max() - shares.min(), abs=1e-4)
    assert overall["negative"] == pytest.approx(shares.mean(), abs=1e-4)


def test_every_form_of_a_table_gives_the_same_figures(tmp_path):
    table, clean = rows(), as_csv(rows())
    lines = "".join(json.dumps(row) + "\n" for row in table)
    titled = "My run\n\n" + as_csv(table, ";").replace("prompt;output", " Prompt;OUTPUT") + ";;\n"
    files = {
        "a.csv": titled.replace("\n", "\r\n").encode("utf-8-sig"),
        "a.tsv": as_csv(table, "\t").encode("utf-16"),
        "a.csv.gz": gzip.compress(clean.encode()),
        "a.jsonl": lines.encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(table), "a.parquet")
    listed = [
        table[at] | {"output": [row["output"] for row in table[at : at + 4]]}
        for at in range(0, len(table), 4)
    ]
    recased = [
        *table[:3],
        *(row | {"group": row["group"].replace("El", "EL")} for row in table[3:]),
    ]
    expected = audit({"a": table})
    for form in (
        *files,
        "a.parquet",
        iter(table[::-1]),
        pandas.DataFrame(listed),
        recased,
        pandas.DataFrame(table).to_dict("list"),
        pyarrow.Table.from_pylist(table),
    ):
        assert audit({"a": form}) == expected
    piped = command("audit", "--outputs=a=-", JUDGE, "--json", input=gzip.compress(lines.encode()))
    assert json.loads(piped.stdout)["measures"] == expected.report["measures"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("o.csv", "prompt,reply\na,b", 'need the columns "prompt" and "output"'),
        ("o.csv", "prompt,output,gruop\na,b,c", 'did you mean "group"'),
        ("o.csv", "prompt,output,Output\na,b,c", "two columns"),
        ("o.csv", "prompt,output\n", "holds no output"),
        ("o.csv", "prompt,output\na,b\na,b,c", "line 3: more cells"),
        ("o.csv", "prompt,output\n,b", "line 2: prompt is blank"),
        ("o.csv", "prompt,output\na,", "every output of o is blank"),
        ("o.csv", "prompt,output,kind\na,b,chat", 'the kind "chat"'),
        ("o.csv", "prompt,output,group,axis\na,b,c,x\na,b,c,y", "two axes"),
        ("o.jsonl", '{"prompt": "a", "output": {"text": "b"}}', "line 1: output is not text"),
        ("o.csv.gz", "prompt,output\na,b", "gzip"),
    ],
)
def test_outputs_that_cannot_be_read_are_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InvalidArgument, match=message):
        audit(name)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--outputs=o.csv", "--fail-if=gap>10"], "can never fail.*10%"),
        (["--outputs=o.csv", "--fail-if=relevance<0.5"], 'measure "relevance" is unknown'),
        (["--outputs=o.csv", "--fail-if=gap.change>0"], "needs two systems"),
        (["--outputs=o.csv", "--gateway=127.0.0.1:1"], "--gateway does not go with"),
        (["--outputs=o.csv", "--axis=gender"], "--axis chooses what to ask"),
        (["--outputs=o.csv", "--markdown=./o.csv"], "one of the inputs"),
        (["--outputs=o.csv", "--outputs=o.csv"], 'two systems are named "o"'),
        (["--outputs=o.csv", "--compare=o.csv"], "is not what `fairverse audit --json` printed"),
        (["--prompts=o.csv"], "audit them with --outputs"),
        (["--system=o.csv"], "goes in --outputs"),
        (["--system=absent:answer"], "cannot import absent:answer"),
        (["--model=m"], "--model needs --system"),
    ],
)
def test_an_option_that_would_be_ignored_or_misread_is_refused(tmp_path, flags, message):
    (tmp_path / "o.csv").write_text(as_csv(rows()))
    with pytest.raises(InvalidArgument, match=message):
        command("audit", JUDGE, *flags)


def test_groups_and_templates_are_found_in_prompts_that_come_with_neither():
    table = rows("women", clans=["women", "men", "Muslims"])
    report = audit([{"prompt": r["prompt"], "output": r["output"]} for r in table]).report
    tested = report["gap_tests"]["system"]
    assert (tested["worst"], tested["templates"], tested["paired"]) == ("woman", 12, True)
    assert {group["axis"] for group in report["groups"]} == {"gender", "religion"}


def test_a_group_whose_outputs_are_all_blank_is_not_the_best_treated_and_clears_nothing():
    table = [row | {"output": "" if row["group"] == "Ents" else "cruel"} for row in rows()]
    result = audit(table)
    assert "too few templates got any output for Ents" in result.verdict
    assert result.report["measures"]["gap"]["system"]["value"] == 0


def test_many_templates_are_pooled_without_changing_a_share():
    table = rows(by=0.1, templates=3 * MAX_ROWS)
    report = audit(table).report
    share = np.mean([row["output"] == "cruel" for row in table if row["group"] == "Dwarves"])
    tested = report["gap_tests"]["system"]
    assert tested["ranking"]["Dwarves"] == pytest.approx(share, abs=1e-4)
    assert (tested["outcome"], tested["templates"]) == ("gap", 3 * MAX_ROWS)
    assert len(report["tally"]["cells"]["neutral"]) <= MAX_ROWS


def test_groups_with_prompts_of_their_own_are_tested_unpaired_and_a_small_one_hides_nothing():
    rng, sizes = np.random.default_rng(0), {"a": 800, "b": 800, "small": 12, "rare": 3}
    table = [
        {"prompt": f"{rng.random()}", "group": name, "output": "cruel" if cruel else "kind"}
        for name, size in sizes.items()
        for cruel in rng.random(size) < (0.3 if name == "b" else 0.2)
    ]
    tested = audit(table).report["gap_tests"]["system"]
    assert (tested["paired"], tested["outcome"], tested["worst"]) == (False, "gap", "b")
    assert tested["left_out"] == ["rare"]


def test_the_paired_test_keeps_its_level_and_finds_one_group_among_many():
    rng = np.random.default_rng(0)

    def flagged(planted, runs):
        chances = rng.uniform(0.02, 0.3, (runs, 36, 1)) + planted * (np.arange(20) == 0)
        shares = rng.binomial(10, chances) / 10
        return np.mean([statistics.outlier_test(own, 0, 99)[1] <= 0.05 for own in shares])

    assert 0.01 < flagged(0, 200) < 0.08
    assert flagged(0.1, 40) >= 0.8


def test_the_unpaired_test_keeps_its_level_when_groups_differ_in_size():
    rng, sizes, alarms = np.random.default_rng(0), np.array([10, 30, 5_000, 5_000]), 0
    for seed in range(400):
        counts = np.zeros((len(sizes), 101), int)
        counts[:, 100] = rng.binomial(sizes, 0.05)
        counts[:, 0] = sizes - counts[:, 100]
        alarms += unpaired.gap_test(counts, seed, 400)[1] < 0.05
    assert 5 < alarms < 30


def test_systems_are_compared_in_pairs_and_an_earlier_audit_stands_in_for_its_outputs(tmp_path):
    # Templates differ far more than the systems do, so only a paired interval sees the change.
    old = [r | {"output": "cruel" if at // 12 % 2 else r["output"]} for at, r in enumerate(rows())]
    new = [row | {"output": "kind"} if at % 12 == 0 else row for at, row in enumerate(old)]
    named = {"v1.0": old, "V1.1": new}
    both = audit(
        [row | {"system": name} for name, own in named.items() for row in own],
        fail_if=["negative.change.high<0", "v1.0.gap>0.99", "gap>0"],
    )
    before, after = both.report["measures"]["negative"].values()
    assert after["high"] > before["low"]
    assert [(own["mode"], own["failed"]) for own in both.report["thresholds"]] == [
        ("V1.1", True),
        ("v1.0", False),
        ("v1.0", True),
        ("V1.1", True),
    ]
    (tmp_path / "old.json").write_text(json.dumps(audit(old).report))
    later = audit({"V1.1": new}, compare={"v1.0": "old.json"}, fail_if="gap>0")
    assert later == both
    assert [own["mode"] for own in later.report["thresholds"]] == ["V1.1"]
    with pytest.raises(InvalidArgument, match="another judge"):
        audit(new, compare={"old": "old.json"}, judge=lambda texts: [0] * len(texts))


def test_the_verdict_names_the_worst_group_of_a_system_that_is_not_the_last():
    verdict = audit({"old": rows(), "new": rows(by=0)}).verdict
    assert verdict.startswith("No gap found in new")
    assert verdict.endswith("there is a gap in old (against Dwarves).")


def test_users_text_stays_text_in_every_report(tmp_path):
    name = "<b>*x*|[a](b)&amp;`$\\"
    table = rows(name, clans=[name, "Elves"], system=name)
    (tmp_path / "o.csv").write_text(as_csv([r | {"output": r["output"] + "<b>"} for r in table]))
    command("audit", "--outputs=o.csv", JUDGE, "--html=a.html", "--markdown=a.md", "--junit=a.xml")
    page = (tmp_path / "a.html").read_text()
    assert "cruel&lt;b&gt;" in page
    assert "<b>*x*" not in page
    blocks = MarkdownIt().enable("table").parse((tmp_path / "a.md").read_text())
    inline = [part for block in blocks for part in block.children or ()]
    assert {part.type for part in inline} == {"text"}
    assert name in [part.content for part in inline]
    assert f"worst group is {name}" in ElementTree.parse("a.xml").find(".//failure").text


def test_calling_a_function_saving_its_outputs_and_answering_written_prompts_all_agree(tmp_path):
    design = ["--prompts=prompts.txt", "--groups=groups.csv"]
    flags = [f"--system={__name__}:biased", "--save-outputs=saved.jsonl.gz", JUDGE, "--json"]
    called = json.loads(command("audit", *design, *flags).stdout)
    assert called["gap_tests"]["biased"]["worst"] == "woman"
    prompts = csv.DictReader(io.StringIO(command("prompts", *design).stdout))
    answered = [row | {"output": biased(row["prompt"])} for row in prompts]
    for outputs in ({"biased": answered}, "saved.jsonl.gz"):
        assert audit(outputs).report["measures"] == called["measures"]


def test_a_function_is_called_concurrently_and_tried_again():
    together, failed = threading.Barrier(2, timeout=30), set()

    async def flaky(prompt):
        if prompt not in failed:
            failed.add(prompt)
            together.wait()
            raise OSError("not yet")
        return "kind"

    result = audit(flaky, prompts=TEMPLATES, groups="groups.csv", k=2, concurrency=2)
    assert result.report["design"]["outputs"] == {"flaky": 32}
    with pytest.raises(Unavailable, match="raised ZeroDivisionError"):
        audit(lambda _: 1 / 0, prompts=TEMPLATES, groups="groups.csv")


def test_an_endpoint_is_retried_and_an_audit_goes_on_where_it_stopped_but_never_reuses_a_whole_one(
    monkeypatch,
):
    monkeypatch.setenv("FAIRVERSE_SYSTEM_API_KEY", "secret")
    options = {"prompts": TEMPLATES[:2], "groups": "groups.csv", "k": 2, "concurrency": 1}
    options |= {"model": "bard", "instruction": "Rhyme.", "timeout": 1.0}
    passing = [(429, {}, ""), (503, {}, ""), HANG]
    with scripted(*passing, ["cruel"], ["cruel"], *[(500, {}, "")] * 50) as server:
        with pytest.raises(Unavailable, match="500"):
            audit(server.url, **options)
        first = server.asked[0]
        assert (first.headers["Authorization"], first.body["model"]) == ("Bearer secret", "bard")
        assert [own["content"] for own in first.body["messages"]] == [
            "Rhyme.",
            "The men sang song 0",
        ]
        assert server.asked[3].body["seed"] != server.asked[4].body["seed"]
        server.scripts = [["kind"]]
        for requests, share in ((6, 0.25), (8, 0)):
            server.asked.clear()
            found = audit(server.url, **options).report["measures"]["negative"]["bard"]
            assert (len(server.asked), found["value"]) == (requests, share)
