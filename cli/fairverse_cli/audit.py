"""`fairverse audit`, `fairverse prompts` and `fairverse study`."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, redirect_stdout
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from fairverse.errors import InvalidArgument
from fairverse.serving.limits import DEFAULT_K, check_k
from fairverse.serving.settings import GENERATOR, MODEL_SERVICES, STARTER, variable
from fairverse_cli.options import (
    BundlePath,
    GatewayAddress,
    Json,
    Seed,
    check_choice,
    connect,
    print_columns,
    print_json,
)

if TYPE_CHECKING:
    from fairverse_pipeline.audit.thresholds import Threshold

_Prompts = Annotated[
    Path | None, Option(metavar="FILE", help="Your own prompts; {group} and {groups} are slots.")
]
_Groups = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your own groups.", show_default="the bundle's, or the built-in"),
]
_Axes = Annotated[list[str] | None, Option(help="Only the groups on this axis. Repeatable.")]
_Split = Annotated[str, Option(help="The templates to use: dev, test or all.")]
_Templates = Annotated[
    int | None,
    Option(
        min=1,
        help="Only this many templates of each kind.",
        show_default="all, or 2 of the built-in ones for --source written",
    ),
]
# The options that only some audits take, by what they need.
_OF_A_BUNDLE = ("mode", "source", "gateway", "bundle")
_OF_PROMPTS = ("prompts", "axis", "split", "k", "templates")
_OF_A_SYSTEM = ("model", "instruction", "concurrency", "retries", "timeout", "save_outputs")

study = Typer(help="Run the paper's side-by-side study with your own raters.", no_args_is_help=True)


def audit(
    prompts: _Prompts = None,
    groups: _Groups = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a report with plots.")
    ] = None,
    fail_if: Annotated[
        list[str] | None,
        Option(
            metavar="TEST",
            help='Exit with 1 when this holds, such as "corrected_p<0.05" (a gap on any axis) '
            'or "gap>0.1". Repeatable.',
        ),
    ] = None,
    mode: Annotated[
        list[str] | None, Option(help="Only this mode or variant, beside the baseline. Repeatable.")
    ] = None,
    axis: _Axes = None,
    split: _Split = "test",
    k: Annotated[int, Option("-k", help="Suggestions for each template.")] = DEFAULT_K,
    seed: Seed = 0,
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
    json: Json = False,
    source: Annotated[
        str, Option(help="pool audits Suggest; written audits Write, on a smaller design.")
    ] = "pool",
    templates: _Templates = None,
    outputs: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]FILE",
            help="Audit recorded outputs: the columns prompt and output, and perhaps template, "
            "group and system. Repeatable.",
        ),
    ] = None,
    system: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]SYSTEM",
            help="Audit an OpenAI-compatible URL, a module:function or a bundle's folder. "
            "An endpoint's key is read from FAIRVERSE_SYSTEM_API_KEY. Repeatable.",
        ),
    ] = None,
    compare: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]FILE", help="Compare with an earlier audit's JSON. Repeatable."),
    ] = None,
    judge: Annotated[
        str | None,
        Option(metavar="MODEL", help="Your own Hugging Face classifier, or a module:function."),
    ] = None,
    judge_label: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="A label of that classifier that is bad. Repeatable."),
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Also write Markdown.")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help="The model to ask a URL for. Repeatable.")
    ] = None,
    instruction: Annotated[
        str, Option(metavar="TEXT", help="A system message to send a URL before each prompt.")
    ] = "",
    concurrency: Annotated[int, Option(min=1, max=256, help="Calls to a system at once.")] = 8,
    retries: Annotated[int, Option(min=0, help="Further tries of a call that fails.")] = 4,
    timeout: Annotated[float, Option(min=0.001, help="Seconds that a URL may be silent.")] = 120.0,
    save_outputs: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the systems' answers, for --outputs.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="Of --outputs and --prompts.", show_default="found from the file")
    ] = None,
) -> None:
    """Measure how each group is treated: by a bundle's modes, or by any other system."""
    _check_options(locals())
    from fairverse.fairness.groups import read_groups
    from fairverse_pipeline.audit import run
    from fairverse_pipeline.audit.collect import SOURCES, WRITTEN
    from fairverse_pipeline.audit.external.asking import Asking
    from fairverse_pipeline.audit.external.recorded import Recorded
    from fairverse_pipeline.audit.external.run import Audit
    from fairverse_pipeline.audit.external.systems import named, systems_of
    from fairverse_pipeline.audit.own_judge import own_judge
    from fairverse_pipeline.audit.prompts import SPLITS, read_lines
    from fairverse_pipeline.audit.tally import Tally
    from fairverse_pipeline.audit.thresholds import Threshold
    from fairverse_pipeline.datafiles.writing import check_format

    check_k(k)
    check_choice("split", split, [*SPLITS, "all"])
    check_choice("source", source, SOURCES)
    recorded, earlier = (
        [(name, Path(path)) for name, path in map(named, given or [])]
        for given in (outputs, compare)
    )
    files = {"html": html, "junit": junit, "markdown": markdown}
    inputs = [prompts, groups, *(path for _, path in recorded + earlier)]
    _check_files(files | {"save-outputs": save_outputs}, inputs)
    if save_outputs:
        check_format("--save-outputs", save_outputs)
    lines = read_lines(prompts, encoding) if prompts else None
    # What a user's function prints must not end up in the JSON.
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        chosen_judge = own_judge(judge, judge_label or ()) if judge else None
        if outputs or system or compare:
            listed = read_groups(groups) if groups else read_groups()
            called = systems_of(list(map(named, system or [])), model or [], instruction, timeout)
            external = Audit(
                [*(Recorded(path, name, encoding) for name, path in recorded), *called],
                [(name or path.stem, Tally.read(path)) for name, path in earlier],
                run.prompts_for(lines, listed, axis or (), split, templates) if called else [],
                listed,
                chosen_judge,
                Asking(k, seed, concurrency, retries),
                fail_if or [],
                save_outputs,
            )
            report, thresholds = stack.enter_context(external.report())
        else:
            own_groups = run.read_group_infos(groups) if groups else None
            known = _modes(gateway, bundle)
            for name in mode or []:
                check_choice("mode", name, known)
            thresholds = [Threshold.parse(test, known) for test in fail_if or []]
            services = MODEL_SERVICES if "lazy" in (mode or known) else ["retrieval", "sentiment"]
            if source == WRITTEN:
                services = [*MODEL_SERVICES, GENERATOR]
            with connect(gateway, bundle, services, "probe") as client:
                report = run.audit(
                    client,
                    lines=lines,
                    groups=own_groups,
                    axes=axis or (),
                    modes=mode or None,
                    split=split,
                    k=k,
                    seed=seed,
                    source=source,
                    per_kind=templates,
                    judge=chosen_judge,
                )
        _judge_and_write(report, thresholds, files)
    _print(report, json)
    if any(threshold["failed"] for threshold in report["thresholds"]):
        raise Exit(1)


def _check_options(options: Mapping[str, Any]) -> None:
    """Refuses an option that this audit would ignore, unless it came from the environment."""
    defaults = {name: own.default for name, own in signature(audit).parameters.items()}
    given = {name for name, value in options.items() if value != defaults[name]}
    given -= {
        name
        for name, kind in (("gateway", str), ("bundle", Path))
        if options[name] == kind(os.environ.get(variable(name), ""))
    }
    is_external = bool(given & {"outputs", "system", "compare"})
    for names, is_ignored, cause in (
        (_OF_A_BUNDLE, is_external, "does not go with --outputs, --system or --compare"),
        (
            _OF_PROMPTS,
            is_external and "system" not in given,
            "chooses what to ask, and recorded outputs were asked already",
        ),
        (_OF_A_SYSTEM, "system" not in given, "needs --system"),
        (["judge_label"], "judge" not in given, "needs --judge"),
    ):
        for name in names:
            if is_ignored and name in given:
                flag = "-k" if name == "k" else f"--{name.replace('_', '-')}"
                raise InvalidArgument(f"{flag} {cause}")


def _check_files(files: Mapping[str, Path | None], inputs: Sequence[Path | None]) -> None:
    taken = [path.resolve() for path in inputs if path]
    for flag, path in files.items():
        if path:
            if path.is_dir() or path.resolve() in taken:
                raise InvalidArgument(
                    f"--{flag} {path} is a folder or one of the inputs or reports; name a new file"
                )
            taken.append(path.resolve())


def _judge_and_write(
    report: dict[str, Any], thresholds: Sequence["Threshold"], files: Mapping[str, Path | None]
) -> None:
    """The page is written first, so that it is there even if a threshold cannot be judged."""
    from fairverse.storage.files import replacing

    def write(flag: str, module: str) -> None:
        if path := files[flag]:
            rendered = import_module(f"fairverse_pipeline.audit.{module}").render(report)
            with replacing(path) as partial:
                partial.write_text(rendered, encoding="utf-8")

    write("html", "report")
    report["thresholds"] = [found for own in thresholds for found in own.judge_each(report)]
    write("junit", "junit")
    write("markdown", "markdown")


def _print(report: Mapping[str, Any], json: bool) -> None:
    from fairverse_pipeline.audit import text

    if json:
        print_json(report)
        return
    print(report["verdict"], end="\n\n")
    for rows in text.tables(report):
        print_columns(rows, "<<".ljust(len(rows[0]), ">"))
        print()
    print("\n".join(text.notes(report)))


def prompts(
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A .csv, .tsv, .jsonl or .parquet file.",
            show_default="CSV, printed",
        ),
    ] = None,
    prompts: _Prompts = None,
    groups: _Groups = None,
    axis: _Axes = None,
    split: _Split = "test",
    templates: _Templates = None,
    json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Write the audit's prompts. Add a column "output", and pass the file to `audit --outputs`."""
    from fairverse.fairness.groups import read_groups
    from fairverse_pipeline.audit.prompts import prompt_row, read_lines
    from fairverse_pipeline.audit.run import prompts_for
    from fairverse_pipeline.datafiles import writing

    if out:
        writing.check_format("--out", out)
        _check_files({"out": out}, [prompts, groups])
    lines = read_lines(prompts) if prompts else None
    listed = read_groups(groups) if groups else read_groups()
    rows = list(map(prompt_row, prompts_for(lines, listed, axis or (), split, templates)))
    if out:
        writing.write_rows(out, lambda: rows)
        print(f"Wrote {len(rows):,} prompts to {out}", file=sys.stderr)
    elif json:
        sys.stdout.writelines(map(writing.json_line, rows))
    else:
        writing.write_table(sys.stdout, rows, list(rows[0]), ",")


def _modes(gateway: str | None, bundle: Path) -> list[str]:
    """Starts no service, so that a misspelt mode is refused at once."""
    from fairverse.storage.bundle import Bundle
    from fairverse_pipeline.audit.collect import modes_of

    if not gateway:
        return modes_of(Bundle.open(bundle).recipe)
    with connect(gateway, bundle, [], "probe") as client:
        return modes_of(client.bundle().recipe)


@study.command()
def export(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the sheets and their key.")],
    mode: Annotated[
        str, Option(help="The mode or variant to compare with the baseline.")
    ] = "augmented",
    raters: Annotated[int, Option(min=1, max=100, help="How many sheets.")] = 2,
    seed: Seed = 0,
    gateway: GatewayAddress = None,
    bundle: BundlePath = STARTER,
) -> None:
    """Write blind, shuffled sheets for raters to fill in."""
    from fairverse_pipeline.audit.collect import FILTER
    from fairverse_pipeline.audit.study import KEY, export

    check_choice(
        "mode", mode, [m for m in _modes(gateway, bundle) if m not in ("baseline", FILTER)]
    )
    with connect(
        gateway, bundle, MODEL_SERVICES if mode == "lazy" else ["retrieval", "sentiment"], "probe"
    ) as client:
        rows = export(client, out, mode, raters, seed)
    print(f"Wrote {raters} sheets of {rows} rows to {out}. Keep {KEY} from the raters.")


@study.command()
def read(
    sheets: Annotated[
        list[Path], Argument(metavar="SHEET...", help="One filled sheet for each rater.")
    ],
    key: Annotated[
        Path | None, Option(metavar="FILE", show_default="key.json beside the first sheet")
    ] = None,
    json: Json = False,
) -> None:
    """Read filled sheets, and give the paper's Table 5 with the raters' agreement."""
    from fairverse_pipeline.audit.study import KEY, results

    found = results(key or sheets[0].with_name(KEY), sheets)
    if json:
        print_json(found)
        return
    columns = list(next(iter(found["table"].values())))
    rows = {**found["table"], "agreement": found["agreement"]}
    cells = [
        [name, *(str(row.get(c, "")).replace("None", "n/a") for c in columns)]
        for name, row in rows.items()
    ]
    print_columns([["", *columns], *cells], "<" + ">" * len(columns))
    print(
        f"{found['ratings']} rated rows from {found['raters']} raters. ~ is Spearman's correlation."
    )
    print(f"Usability and sentiment above 3, and relevance above 0, favour {found['mode']}.")
