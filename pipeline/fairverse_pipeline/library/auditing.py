"""`fairverse.audit`: the audit of any system, from Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairverse.client import Methods
from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import Group, read_groups
from fairverse.serving.limits import DEFAULT_K, check_k, check_seed
from fairverse.storage.tables import column_name
from fairverse_pipeline.audit.external import systems
from fairverse_pipeline.audit.external.asking import Asking
from fairverse_pipeline.audit.external.recorded import Recorded
from fairverse_pipeline.audit.external.run import Audit
from fairverse_pipeline.audit.external.systems import System
from fairverse_pipeline.audit.own_judge import own_judge
from fairverse_pipeline.audit.prompts import lines_of, read_lines
from fairverse_pipeline.audit.run import prompts_for
from fairverse_pipeline.audit.tally import Tally

_ENDS = ("value", "low", "high")


class AuditResult(list[dict[str, Any]]):
    """A row for each system and measure, and for each group: `pandas.DataFrame` takes it as it is."""

    def __init__(self, report: dict[str, Any]) -> None:
        figures = [(name, None, found) for name, found in report["measures"].items()]
        figures += [("negative", group["name"], group["negative"]) for group in report["groups"]]
        super().__init__(
            {"system": system, "measure": measure, "group": group}
            | {end: own[end] for end in _ENDS}
            | {f"change_{end}".removesuffix("_value"): own["change"][end] for end in _ENDS}
            for measure, group, found in figures
            for system, own in found.items()
        )
        self.report = report
        """What `fairverse audit --json` prints."""
        self.verdict: str = report["verdict"]
        self.failed = any(threshold["failed"] for threshold in report["thresholds"])


def audit(
    system: Any,
    *,
    prompts: str | Path | Sequence[str] | None = None,
    groups: str | Path | Sequence[Group] | None = None,
    axes: str | Sequence[str] = (),
    split: str = "test",
    templates: int | None = None,
    k: int = DEFAULT_K,
    seed: int = 0,
    judge: str | Path | Callable[[list[str]], Iterable[float]] | None = None,
    judge_labels: str | Sequence[str] = (),
    compare: Mapping[str, str | Path | AuditResult] | None = None,
    fail_if: str | Sequence[str] = (),
    model: str = "",
    instruction: str = "",
    concurrency: int = Asking.concurrency,
    retries: int = Asking.retries,
    timeout: float = 120.0,
) -> AuditResult:
    """Measures how `system` treats each group. The options are those of `fairverse audit`.

    `system` is a function from a prompt to a text or a list of texts; a table of recorded outputs
    (a DataFrame, an Arrow table, rows, columns, or a file's path); a `Fairverse` or a `Client`;
    what `--system` takes; or a dict of several of these by name, to compare them with the first.
    """
    check_k(k)
    check_seed(seed)
    if concurrency < 1:
        raise InvalidArgument("concurrency must be at least 1")
    is_named = isinstance(system, Mapping) and "prompt" not in map(column_name, map(str, system))
    given = {str(name): own for name, own in system.items()} if is_named else {"": system}
    specs = [(name, str(own)) for name, own in given.items() if _is_spec(own)]
    called = iter(systems.systems_of(specs, [model] if model else [], instruction, timeout))
    sources = [next(called) if _is_spec(own) else _source(name, own) for name, own in given.items()]
    listed = (
        read_groups(Path(groups)) if isinstance(groups, str | Path) else groups or read_groups()
    )
    asked = []
    if any(isinstance(source, System) for source in sources):
        is_file = isinstance(prompts, str | Path)
        lines = read_lines(Path(str(prompts))) if is_file else lines_of(_listed(prompts))
        asked = prompts_for(lines, listed, _listed(axes), split, templates)
    elif prompts or axes or templates:
        raise InvalidArgument(
            "prompts, axes and templates choose what to ask; a table was asked already"
        )
    if judge_labels and not judge:
        raise InvalidArgument("judge_labels needs a judge")
    earlier = [
        (
            name,
            Tally.of_report(own.report, name)
            if isinstance(own, AuditResult)
            else Tally.read(Path(own)),
        )
        for name, own in (compare or {}).items()
    ]
    chosen_judge = own_judge(judge, _listed(judge_labels)) if judge else None
    asking = Asking(k, seed, concurrency, retries)
    plan = Audit(sources, earlier, asked, listed, chosen_judge, asking, _listed(fail_if))
    with plan.report() as (report, thresholds):
        report["thresholds"] = [found for own in thresholds for found in own.judge_each(report)]
    return AuditResult(report)


def _listed(given: Any) -> list[str]:
    return [] if given is None else list(filter(None, [given] if isinstance(given, str) else given))


def _is_spec(given: object) -> bool:
    return isinstance(given, str | Path) and systems.is_system(str(given))


def _source(name: str, given: Any) -> Recorded | System:
    if isinstance(given, str | Path):
        return Recorded(Path(given), name)
    if isinstance(given, Methods):
        return System(name or "fairverse", lambda: nullcontext(systems.suggesting(given)))
    if callable(given):
        found = systems.function(given)
        return replace(found, name=name or found.name)
    return Recorded(_rows(given), name)


def _rows(table: Any) -> Iterator[Mapping[str, Any]]:
    if hasattr(table, "itertuples"):
        names = list(table.columns)
        for values, absent in zip(
            table.itertuples(index=False), table.isna().to_numpy(), strict=True
        ):
            yield {
                name: None if is_absent else value.tolist() if hasattr(value, "tolist") else value
                for name, value, is_absent in zip(names, values, absent, strict=True)
            }
    elif hasattr(table, "to_batches"):
        for batch in table.to_batches(4_096):
            yield from batch.to_pylist()
    elif isinstance(table, Mapping):
        if (
            any(isinstance(own, str) for own in table.values())
            or len(set(map(len, table.values()))) > 1
        ):
            raise InvalidArgument("a table's columns must be lists of one length")
        yield from (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    elif isinstance(table, Iterable):
        yield from table
    else:
        raise InvalidArgument(f"audit takes a function or a table, not {type(table).__name__}")
