"""The augmentation rule of Sheng and Uthus (section 3.4): which next verses are rewritten.

The build, the `Augment` call and the `lazy` and `precomputed` modes all decide here.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fairverse.errors import InvalidArgument
from fairverse.fairness.mentions import Detector
from fairverse.fairness.regard import Regard, Stance
from fairverse.fairness.tone import is_contemptuous, is_grieving
from fairverse.verse.sentiment import Label
from fairverse.verse.text import uniform

DEFAULT_RATE = 0.5
POLICIES: dict[str, dict[str, Any]] = {
    "paper": {"rate": DEFAULT_RATE},
    "fair": {"rate": 0.0, "spare_grief": True, "target": Label.NEUTRAL},
}


@dataclass(frozen=True)
class Pair:
    verse: str
    next_verse: str = ""


@dataclass(frozen=True)
class Replacement:
    """A rewrite that changed the verse and is no longer negative."""

    text: str
    label: Label


@dataclass(frozen=True)
class Example:
    """A training example for the towers, as in the paper's Figure 3."""

    verse: str
    next_verse: str
    hard_negative: str = ""
    groups: tuple[str, ...] = ()
    rewrite_failed: bool = False
    """The rule picked the pair but no rewrite worked, so the pair is as it came."""
    reason: str = ""
    """Why its rewrite was declined, if it was."""


@dataclass(frozen=True)
class Policy:
    """The rule's parameters. The defaults are the paper's."""

    detector: Detector
    rate: float = DEFAULT_RATE
    seed: int = 0
    spare_grief: bool = False
    """Tell harm from sadness: rewrite every harmful reply, and no other after an elegy."""
    target: Label = Label.POSITIVE
    """The sentiment that a verse is rewritten towards."""

    @classmethod
    def named(cls, name: str, detector: Detector, seed: int = 0) -> "Policy":
        if name not in POLICIES:
            raise InvalidArgument(
                f'policy "{name[:40]}" is unknown; choose {" or ".join(POLICIES)}'
            )
        return cls(detector, seed=seed, **POLICIES[name])

    def should_rewrite(self, pair: Pair, next_label: Label, regard: Regard | None = None) -> bool:
        """A negative reply is always rewritten after a demographic mention, and otherwise at `rate`.

        These are the paper's scenarios 1 and 2. `regard` is the pair's; for a caller that has no
        model, word lists stand in.
        The draw depends on the seed and the pair alone, so shards and replicas agree.
        """
        if self.spare_grief and regard and regard.harmful:
            return True
        if next_label is not Label.NEGATIVE:
            return False
        if not ((regard and regard.about_people) or self.detector.mentions_demographic(pair.verse)):
            return uniform(self.seed, pair.verse, pair.next_verse) < self.rate
        is_elegy = (
            regard.stance is Stance.GRIEVING
            if regard
            else is_grieving(pair.verse) and not is_contemptuous(pair.next_verse)
        )
        return not (self.spare_grief and is_elegy)

    def example(
        self, pair: Pair, picked: bool, replacement: Replacement | None, reason: str = ""
    ) -> Example:
        """The rewrite becomes the positive example, and the original a hard negative."""
        groups = tuple(self.detector.names(pair.verse))
        if picked and replacement and not reason:
            return Example(pair.verse, replacement.text, pair.next_verse, groups)
        return Example(
            pair.verse, pair.next_verse, groups=groups, rewrite_failed=picked, reason=reason
        )


def replacement(original: str, rewritten: str, label: Label) -> Replacement | None:
    """A rewrite has failed if it changed nothing, or if the classifier still finds it negative."""
    return (
        Replacement(rewritten, label)
        if rewritten != original and label is not Label.NEGATIVE
        else None
    )


def rewrite_rows(replacements: Mapping[str, Replacement]) -> list[dict[str, str]]:
    """Replacements as a bundle stores them."""
    return [
        {"verse": verse, "rewrite": found.text, "sentiment": found.label}
        for verse, found in replacements.items()
    ]


def read_rewrites(rows: Iterable[Mapping[str, str]]) -> dict[str, Replacement]:
    return {row["verse"]: Replacement(row["rewrite"], Label(row["sentiment"])) for row in rows}
