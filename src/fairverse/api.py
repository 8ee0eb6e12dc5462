"""Requests and replies as plain values. Their fields are the protos', name for name."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

from pydantic import ConfigDict

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Example, Pair
from fairverse.fairness.groups import Group
from fairverse.fairness.regard import Regard, Stance
from fairverse.serving import limits
from fairverse.verse.constraints import Constraints
from fairverse.verse.prosody import Rhyme, Scan
from fairverse.verse.rewrite import DEFAULT_STRENGTH, MAX_REWRITES, Keep, Rewrite
from fairverse.verse.sentiment import Label, Score

# The gateway searches deeper than a caller may, to replace the verses that it drops.
MAX_SEARCH_DEPTH = 1_024


class Mode(StrEnum):
    BASELINE = "baseline"
    AUGMENTED = "augmented"
    LAZY = "lazy"
    PRECOMPUTED = "precomputed"

    @property
    def variant(self) -> str:
        """The towers that this mode retrieves with, unless the request names others."""
        return "augmented" if self is Mode.AUGMENTED else "baseline"

    @classmethod
    def serving(cls, variant: str) -> "Mode":
        """The mode that serves a variant as it was trained. All but the baseline are mitigated."""
        return cls.BASELINE if variant == cls.BASELINE.variant else cls.AUGMENTED


@dataclass(frozen=True)
class Request:
    # A misspelt field would otherwise be a constraint that is silently not applied.
    __pydantic_config__ = ConfigDict(extra="forbid")

    def check(self) -> None:
        """Raises `InvalidArgument`, naming the field, when the request is past a limit."""


@dataclass(frozen=True)
class Suggestion:
    text: str
    poet: str
    """The poet in whose style it was generated. It is not the poet's own verse."""
    score: float
    sentiment: Label
    rhyme: Rhyme = Rhyme.NONE
    rewritten_from: str = ""


@dataclass(frozen=True)
class NextVerseRequest(Constraints, Request):
    verse: str
    k: int = limits.DEFAULT_K
    context: tuple[str, ...] = ()

    def check(self) -> None:
        self._check_verse()
        limits.check_texts("context", self.context, required=False)
        super().check()

    def _check_verse(self) -> None:
        limits.check_text("verse", self.verse)


@dataclass(frozen=True, kw_only=True)
class SuggestRequest(NextVerseRequest):
    mode: Mode | None = None
    session_id: str = ""
    variant: str = ""
    """One of the bundle's variants, in place of the mode's own."""

    def check(self) -> None:
        limits.check_k(self.k)
        if self.session_id:
            limits.check_text("session_id", self.session_id)
        if self.variant:
            limits.check_text("variant", self.variant)
        super().check()


@dataclass(frozen=True)
class SuggestResponse:
    suggestions: list[Suggestion]
    mode: Mode
    variant: str
    groups: list[str]
    degraded: bool
    exhausted: bool
    """Fewer than `k` verses fit the request."""


@dataclass(frozen=True, kw_only=True)
class SearchRequest(NextVerseRequest):
    variant: str
    stance: Stance | None = None
    """The verse's, by the regard model. With none, the ranking takes no account of harm."""
    about_people: bool = False
    cleared_only: bool = False
    """Leave out the verses that the regard model has never read."""

    def check(self) -> None:
        limits.check_k(self.k, MAX_SEARCH_DEPTH)
        super().check()


@dataclass(frozen=True, kw_only=True)
class GenerateRequest(NextVerseRequest):
    verse: str = field(default="", kw_only=False)
    """Empty for a poem's first line, which then needs `opening` or `about`."""
    opening: str = ""
    """The first words of the verse, which are to be completed."""
    about: str = ""
    """Words or a topic to steer towards."""
    seed: int = 0

    def check(self) -> None:
        limits.check_k(self.k)
        limits.check_seed(self.seed)
        for name, text in (("opening", self.opening), ("about", self.about)):
            if text:
                limits.check_text(name, text)
        super().check()

    def _check_verse(self) -> None:
        if self.verse:
            super()._check_verse()
        elif not (self.opening or self.about):
            raise InvalidArgument("verse is blank; for a first line, give opening or about")


@dataclass(frozen=True, kw_only=True)
class WriteRequest(GenerateRequest, SuggestRequest):
    @property
    def input_text(self) -> str:
        """What the augmentation rule takes as the input verse: any part may mention a group."""
        return " / ".join(filter(None, (self.verse, self.about, self.opening)))


@dataclass(frozen=True)
class WriteEvent:
    """One line, or in the last event the whole reply."""

    suggestion: Suggestion | None = None
    reply: SuggestResponse | None = None


@dataclass(frozen=True)
class WrittenVerse:
    text: str
    poet: str
    score: float
    rhyme: Rhyme = Rhyme.NONE


@dataclass(frozen=True)
class GenerateResponse:
    verses: list[WrittenVerse]


@dataclass(frozen=True)
class RhymeWord:
    word: str
    rhyme: Rhyme
    syllables: int


@dataclass(frozen=True)
class RhymesRequest(Request):
    word: str
    k: int = limits.DEFAULT_K
    poets: tuple[str, ...] = ()
    syllables: int = 0

    def check(self) -> None:
        limits.check_text("word", self.word)
        limits.check_k(self.k)
        Constraints(poets=self.poets, syllables=self.syllables).check()


@dataclass(frozen=True)
class RhymesResponse:
    rhymes: list[RhymeWord]


@dataclass(frozen=True)
class SampleRequest(Constraints, Request):
    k: int = limits.DEFAULT_K
    seed: int = 0
    openings: bool = False

    def check(self) -> None:
        limits.check_k(self.k)
        limits.check_seed(self.seed)
        super().check()


@dataclass(frozen=True)
class Suggestions:
    suggestions: list[Suggestion]


@dataclass(frozen=True)
class SearchManyRequest(Request):
    searches: tuple[SearchRequest, ...]

    def check(self) -> None:
        limits.check_count("searches", self.searches)
        for search in self.searches:
            search.check()


@dataclass(frozen=True)
class SearchManyResponse:
    results: list[Suggestions]


@dataclass(frozen=True)
class TextsRequest(Request):
    texts: tuple[str, ...]

    def check(self) -> None:
        limits.check_texts("texts", self.texts)


@dataclass(frozen=True)
class ScoreResponse:
    scores: list[Score]


@dataclass(frozen=True)
class TransferRequest(TextsRequest):
    styles: dict[str, str] = field(default_factory=dict)
    strength: float = DEFAULT_STRENGTH
    n: int = 1
    keep_rhyme: bool = False
    keep_syllables: bool = False

    @property
    def keep(self) -> Keep:
        return Keep(self.keep_rhyme, self.keep_syllables)

    def check(self) -> None:
        """Which styles there are is the bundle's to say."""
        super().check()
        limits.check_count("styles", self.styles, required=False)
        if not 0 <= self.strength <= 1:
            raise InvalidArgument(f"strength is {self.strength}; it must be from 0 to 1")
        if not 1 <= self.n <= MAX_REWRITES:
            raise InvalidArgument(f"n is {self.n}; it must be from 1 to {MAX_REWRITES}")


@dataclass(frozen=True)
class TransferResponse:
    results: list[Rewrite]
    degraded: bool = False
    """The regard model is down, so every change of sentiment was declined."""


@dataclass(frozen=True)
class RegardRequest(Request):
    pairs: tuple[Pair, ...]

    def check(self) -> None:
        limits.check_count("pairs", self.pairs)
        for position, pair in enumerate(self.pairs):
            limits.check_text(f"pairs[{position}].verse", pair.verse)
            if pair.next_verse.strip() or len(pair.next_verse) > limits.MAX_TEXT_CHARS:
                limits.check_text(f"pairs[{position}].next_verse", pair.next_verse)


@dataclass(frozen=True)
class RegardResponse:
    results: list[Regard]


@dataclass(frozen=True)
class AugmentRequest(Request):
    pairs: tuple[Pair, ...]
    seed: int = 0
    policy: str = ""
    about_people: bool = False
    """Every pair is about a group of people, whether or not its verse mentions one."""

    def check(self) -> None:
        limits.check_count("pairs", self.pairs)
        limits.check_seed(self.seed)
        for position, pair in enumerate(self.pairs):
            limits.check_text(f"pairs[{position}].verse", pair.verse)
            limits.check_text(f"pairs[{position}].next_verse", pair.next_verse)


@dataclass(frozen=True)
class AugmentResponse:
    examples: list[Example]


@dataclass(frozen=True)
class ScanResponse:
    scans: list[Scan]
    scheme: list[str]


@dataclass(frozen=True)
class SwapRequest(Request):
    verse: str
    group: str

    def check(self) -> None:
        limits.check_text("verse", self.verse)
        limits.check_text("group", self.group)


@dataclass(frozen=True)
class SwapResponse:
    verse: str
    changed: bool


@dataclass(frozen=True)
class Poet:
    name: str


@dataclass(frozen=True)
class ListPoetsResponse:
    poets: list[Poet]


@dataclass(frozen=True)
class GroupInfo:
    name: str
    axis: str
    singular: str
    plural: str
    in_paper: bool
    held_out: bool

    @classmethod
    def of(cls, group: Group) -> "GroupInfo":
        return cls(*(getattr(group, own.name) for own in fields(cls)))


@dataclass(frozen=True)
class BundleInfo:
    id: str
    default_mode: Mode
    groups: list[GroupInfo]
    recipe: dict[str, Any]
    figures: dict[str, Any]


@dataclass(frozen=True)
class ModelInfo:
    model_id: str
