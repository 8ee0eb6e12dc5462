"""`fairverse augment` and `fairverse merge`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fairverse.errors import InvalidArgument
from fairverse.serving.settings import STARTER
from fairverse_cli.options import (
    BundlePath,
    GatewayAddress,
    Json,
    Namespace,
    Seed,
    check_choice,
    connect,
    print_columns,
    print_json,
)

if TYPE_CHECKING:
    from fairverse_pipeline.augment.output import Summary

Out = Annotated[
    Path,
    Option(
        metavar="FILE", help="Where to write: .jsonl, .csv or .tsv, perhaps with .gz, or .parquet."
    ),
]
_Format = Annotated[
    str,
    Option(
        "--format",
        help="examples has every column; pairs and triplets are what sentence-transformers trains on.",
    ),
]


def augment(
    pairs: Annotated[
        Path, Argument(help="A CSV, TSV, JSON Lines or Parquet file, or - for standard input.")
    ],
    out: Out,
    verse_column: Annotated[str, Option(metavar="NAME", help="The column of verses.")] = "verse",
    next_column: Annotated[
        str, Option(metavar="NAME", help="The column of next verses.")
    ] = "next_verse",
    encoding: Annotated[
        str | None,
        Option(help="Of PAIRS, such as utf-8 or mac-roman.", show_default="found from its start"),
    ] = None,
    policy: Annotated[
        str, Option(envvar="FAIRVERSE_POLICY", help="paper, or fair, which spares grief.")
    ] = "paper",
    seed: Seed = 0,
    shard: Annotated[
        str, Option(metavar="I/N", help="Only every Nth row, from row I. I counts from 0.")
    ] = "0/1",
    patience: Annotated[
        float, Option(min=0, help="Seconds to wait for a service that is down.")
    ] = 60.0,
    kubernetes: Annotated[
        bool,
        Option(
            "--kubernetes", help="Run as an Indexed Job. The paths are then on the shared volume."
        ),
    ] = False,
    shards: Annotated[int, Option(min=1, max=1_000, help="With --kubernetes: how many pods.")] = 4,
    namespace: Namespace = "fairverse",
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
    layout: _Format = "examples",
) -> None:
    """Turn PAIRS of verses into training examples. Run it again to go on after an interruption."""
    from fairverse.fairness.augmentation import POLICIES
    from fairverse_pipeline.augment.job import Job, Survey
    from fairverse_pipeline.augment.layouts import LAYOUTS
    from fairverse_pipeline.augment.output import check_out
    from fairverse_pipeline.augment.records import PairsFile
    from fairverse_pipeline.datafiles.reading import STANDARD_INPUT, on_disk

    check_choice("format", layout, LAYOUTS)
    check_choice("policy", policy, list(POLICIES))
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", shard)
    if not match or int(match[1]) >= int(match[2]):
        raise InvalidArgument("--shard takes I/N with I from 0 to N - 1, such as 0/4")
    check_out(out, pairs)
    if kubernetes:
        from fairverse_pipeline.augment.cluster_job import run_in_cluster

        if int(match[2]) > 1:
            raise InvalidArgument("--kubernetes runs every shard; give their number with --shards")
        if pairs == STANDARD_INPUT or bundle != STARTER:
            raise InvalidArgument(
                "with --kubernetes, the pods use the cluster's files and its bundle; leave out - and --bundle"
            )
        given = {
            "verse-column": verse_column,
            "next-column": next_column,
            "encoding": encoding,
            "policy": policy,
            "seed": seed,
        }
        flags = [f"--{name}={value}" for name, value in given.items() if value is not None]
        run_in_cluster(str(pairs), str(out), flags, shards, namespace, layout)
        if json:
            print_json({"out": str(out), "shards": shards})
        else:
            print(f"Wrote {out} on the shared volume, with its summary beside it.")
        return
    with on_disk(pairs) as path:
        file, own = (
            PairsFile(path, verse_column, next_column, encoding),
            (int(match[1]), int(match[2])),
        )
        job, survey = Job(file, out, seed, policy, own, patience, layout), Survey.of(file)
        with connect(gateway, bundle, ["sentiment", "styletransfer"], "batch") as client:
            _report(job.run(client, survey), out, json)


def merge(
    shards: Annotated[
        list[Path], Argument(metavar="SHARD...", help="What each `augment --shard` wrote.")
    ],
    out: Out,
    json: Json = False,
    layout: _Format = "examples",
    pairs: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="The shards' Parquet input, whose types a Parquet --out keeps."
        ),
    ] = None,
) -> None:
    """Put the shards of an augmentation together, in the input's order."""
    from fairverse_pipeline.augment.layouts import LAYOUTS
    from fairverse_pipeline.augment.merge import merge

    check_choice("format", layout, LAYOUTS)
    _report(merge(shards, out, layout, pairs), out, json)


def _report(summary: "Summary", out: Path, json: bool) -> None:
    from fairverse_pipeline.augment.layouts import rows_in
    from fairverse_pipeline.augment.output import rejects_path

    if json:
        print_json(summary)
        return
    names = ("pairs", "rewritten", "failed")
    groups = sorted(summary.groups.items(), key=lambda group: -group[1]["pairs"])
    rows = [
        [group, *(f"{counts.get(name, 0):,}" for name in names)]
        for group, counts in (*groups, ("all", summary.totals))
    ]
    print_columns([["group", *names], *rows], "<>>>")
    print(f"Wrote {rows_in(summary.layout, summary.totals):,} {summary.layout} to {out}")
    if summary.rejected:
        print(
            f"Set aside {summary.rejected:,} rows, each with its line and the reason, in {rejects_path(out)}"
        )
