"""One audit of recorded outputs, of systems that it calls, and of earlier audits beside them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import Group, read_groups
from fairverse.storage.progress import track
from fairverse_models.regard.model import RegardModel
from fairverse_pipeline.audit import harm
from fairverse_pipeline.audit.counting import Output, OutputStore
from fairverse_pipeline.audit.external.asking import Asking
from fairverse_pipeline.audit.external.comparison import MEASURES, compare
from fairverse_pipeline.audit.external.recorded import Grouping, Recorded
from fairverse_pipeline.audit.external.systems import System
from fairverse_pipeline.audit.judge import AnyJudge, Judge
from fairverse_pipeline.audit.prompts import Prompt, prompt_row
from fairverse_pipeline.audit.tally import Tally
from fairverse_pipeline.audit.thresholds import Threshold
from fairverse_pipeline.datafiles.writing import write_rows


@dataclass(frozen=True)
class Audit:
    sources: Sequence[Recorded | System]
    earlier: Sequence[tuple[str, Tally]] = ()
    prompts: Sequence[Prompt] = ()
    """What each `System` is asked."""
    groups: Sequence[Group] = field(default_factory=read_groups)
    judge: AnyJudge | None = None
    """In place of both built-in judges."""
    asking: Asking = field(default_factory=Asking)
    fail_if: Sequence[str] = ()
    save_outputs: Path | None = None

    @contextmanager
    def report(self) -> Iterator[tuple[dict[str, Any], list[Threshold]]]:
        """All that can be refused is refused before a system is called.

        The systems' answers are kept for another run unless the block ends well.
        """
        judge, grouping = self.judge or Judge(), Grouping(self.groups)
        self._check_earlier(judge)
        spellings = [name for _, tally in self.earlier for name in tally.axes]
        with closing(OutputStore(spellings)) as store, ExitStack() as journals:
            audited = self._read(store, grouping)
            names = [*(name for name, _ in self.earlier), *audited]
            _check_names(names)
            thresholds = [Threshold.parse(test, names, MEASURES) for test in self.fail_if]
            answers = {
                system.name: journals.enter_context(self.asking.answers(system, self.prompts))
                for system in self.sources
                if isinstance(system, System)
            }
            if self.save_outputs:
                write_rows(self.save_outputs, lambda: self._rows(answers, grouping))
            if answers:
                store.add(Recorded(self._rows(answers, grouping)).outputs(grouping))
            tallies, judges = dict(self.earlier), {"judge": judge.about}
            regard = RegardModel(harm.HARM_JUDGE) if audited and not self.judge else None
            for name in audited:
                tallies[name] = tally = store.tally(name, judge.id, judge.score, regard)
                if tally.blank == tally.outputs:
                    # These answers are not worth going on from.
                    journals.close()
                    raise InvalidArgument(
                        f"every output of {name} is blank; there is nothing to audit"
                    )
            if all(tally.has_harm for tally in tallies.values()):
                judges["harm_judge"] = harm.about_judge()
            yield compare(tallies, audited, judges, self.asking.seed), thresholds

    def _check_earlier(self, judge: AnyJudge) -> None:
        if not self.sources and len(self.earlier) < 2:
            raise InvalidArgument(
                "an earlier audit needs something to be compared with: a second --compare, "
                "--outputs, or --system, which also takes a bundle's folder"
            )
        for name, tally in self.earlier:
            if tally.judge != judge.id:
                raise InvalidArgument(
                    f"the audit {name} had another judge, so its figures cannot be compared; "
                    "pass the same --judge, or run it again"
                )

    def _read(self, store: OutputStore, grouping: Grouping) -> list[str]:
        """Stores the recorded outputs, and gives the names of all the systems to audit."""
        names: list[str] = []
        for source in self.sources:
            if isinstance(source, System):
                names.append(source.name)
            else:
                own: dict[str, None] = {}
                store.add(track(_noting(source.outputs(grouping), own), "reading"))
                names += own
        return names

    def _rows(
        self, answers: Mapping[str, Mapping[str, list[str]]], grouping: Grouping
    ) -> Iterator[dict[str, str]]:
        for name, own in answers.items():
            for prompt in self.prompts:
                row = prompt_row(prompt)
                if not prompt.group and prompt.kind != "sad":
                    row["group"], row["axis"], row["template"] = grouping.of(prompt.text, None)
                for text in own[prompt.text] or [""]:
                    yield {"system": name, **row, "output": text}


def _noting(outputs: Iterable[Output], systems: dict[str, None]) -> Iterator[Output]:
    for output in outputs:
        systems[output.system] = None
        yield output


def _check_names(names: Sequence[str]) -> None:
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise InvalidArgument(
                f'two systems are named "{name}"; put a name before each, as in old=... and new=...'
            )
