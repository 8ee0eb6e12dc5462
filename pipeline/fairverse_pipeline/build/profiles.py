"""The build profiles: each model's size and training recipe, and the variants to train."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import DEFAULT_RATE, POLICIES
from fairverse_generator.legacy.train import GeneratorRecipe
from fairverse_generator.training.train import VerseModelRecipe
from fairverse_models.spec import ModelSpec
from fairverse_retrieval.training.paper import PaperTowersRecipe
from fairverse_retrieval.training.towers import HeadsRecipe, TrunkRecipe
from fairverse_sentiment.training.classifier import ClassifierRecipe
from fairverse_sentiment.training.distillation import SentimentRecipe
from fairverse_styletransfer.drg.training.generator import RewriterRecipe
from fairverse_styletransfer.drg.training.lstm import PaperRecipe
from fairverse_styletransfer.stms.training.decoder import JointRecipe

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_GPT2 = "distilbert/distilgpt2"
_SMOLLM = "HuggingFaceTB/SmolLM2"
_T5 = "google-t5/t5-small"
_JOINT = JointRecipe(ModelSpec(_T5, "seq2seq", rank=8), warm_steps=380, steps=60, parallel=True)
# Modes, and the systems that recall is compared with, share one namespace with the variants.
_RESERVED = ("baseline", "augmented", "lazy", "precomputed", "filter", "tfidf", "untrained")


@dataclass(frozen=True)
class Mitigation:
    """How a variant's training pairs are augmented. The defaults are the paper's (section 3.4)."""

    policy: str = "paper"
    """Which of `POLICIES` picks the verses to rewrite, and their new sentiment."""
    drop_failed: bool = False
    """Leave out a pair whose rewrite failed, and whose next verse is therefore still negative."""
    swapped: float = 0.0
    """Counterfactual augmentation: the share of inputs whose mention becomes another group's."""
    consistency: float = 0.0
    """The weight of the counterfactual consistency loss. The paper's own towers do not use it."""


@dataclass(frozen=True)
class MitigationAtRate(Mitigation):
    """For an extra variant that rewrites at another rate than its policy's."""

    rate: float = DEFAULT_RATE


MITIGATIONS = {
    "paper": Mitigation(),
    "fair": Mitigation("fair", drop_failed=True, swapped=0.5, consistency=0.6),
}


@dataclass(frozen=True)
class Profile:
    name: str
    sentiment: SentimentRecipe
    rewriter: RewriterRecipe | PaperRecipe
    generator: GeneratorRecipe
    """The context-free GPT-2 generator, which is trained only where `verse_model` is None."""
    trunk: TrunkRecipe
    heads: HeadsRecipe
    pool: int
    """Verses in the pool, shared evenly between the poets."""
    pairs: int | None = None
    """Train the heads on about this many pairs, and on every pair that mentions a group."""
    verses: int | None = None
    """Use only this many verses of the books."""
    rate: float = DEFAULT_RATE
    """How often a negative verse is rewritten when no demographic group is mentioned."""
    joint: JointRecipe = _JOINT
    mitigation: Mitigation = MITIGATIONS["paper"]
    towers: PaperTowersRecipe | None = None
    """Towers from scratch, in place of the trunk and the heads."""
    extra_variants: Mapping[str, Mitigation] = field(default_factory=dict)
    """Trained beside `baseline` and `augmented`, such as `{"paper": MITIGATIONS["paper"]}`."""
    verse_model: VerseModelRecipe | None = None
    """The generator that serves `Write` and writes the pool."""

    def __post_init__(self) -> None:
        for name, mitigation in self.extra_variants.items():
            # The name is also a file's, a metric label's and a Kubernetes deployment's.
            if name in _RESERVED or not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
                raise InvalidArgument(
                    f'a variant cannot be called "{name}": use lower-case letters, digits and '
                    f"hyphens, and none of {', '.join(_RESERVED)}"
                )
            if mitigation.policy not in POLICIES:
                raise InvalidArgument(
                    f'variant "{name}" has the unknown policy "{mitigation.policy}"; '
                    f"choose {' or '.join(POLICIES)}"
                )
            if not 0 <= self.rate_of(name) <= 1:
                raise InvalidArgument(f'the rate of variant "{name}" must be from 0 to 1')

    @property
    def variants(self) -> dict[str, Mitigation | None]:
        """Every variant by name, in order. The baseline, with no mitigation, comes first."""
        return {"baseline": None, "augmented": self.mitigation, **self.extra_variants}

    def rate_of(self, variant: str) -> float:
        """`rate` for `augmented`; for an extra variant, its own rate or else its policy's."""
        if (extra := self.extra_variants.get(variant)) is None:
            return self.rate
        return extra.rate if isinstance(extra, MitigationAtRate) else POLICIES[extra.policy]["rate"]

    def on_base(self, base: str) -> "Profile":
        """The same profile, with another encoder under the towers."""
        if self.towers:
            raise InvalidArgument(f"the {self.name} profile's towers have no base model")
        model = replace(self.trunk.model, base=base)
        return replace(self, trunk=replace(self.trunk, model=model))

    def mitigated(self, name: str) -> "Profile":
        """The same profile, with one of `MITIGATIONS` as its `augmented` variant."""
        return replace(self, mitigation=MITIGATIONS[name], rate=POLICIES[name]["rate"])


CPU = Profile(
    name="cpu",
    sentiment=SentimentRecipe(
        teacher=ClassifierRecipe(
            ModelSpec("intfloat/e5-small-v2", rank=None),
            epochs=4,
            rate=5e-5,
            batch=24,
            probe=True,
            balance=0.3,
        ),
        student=ClassifierRecipe(
            ModelSpec(_MINILM, layers=3, rank=24, embedding_rank=4),
            epochs=1,
            rate=2e-3,
            batch=64,
            dropout=False,
        ),
        verses=80_000,
    ),
    rewriter=RewriterRecipe(
        ModelSpec(_T5, "seq2seq", rank=16), steps=1_500, rate=3e-3, parallel=True
    ),
    generator=GeneratorRecipe(ModelSpec(_GPT2, "causal"), vocabulary=10_000, steps=1_600),
    trunk=TrunkRecipe(ModelSpec(_MINILM), steps=520, batch=128, rate=2e-3),
    heads=HeadsRecipe(steps=1_200, self_weight=0.0001, hard_weight=3.0, hidden=256),
    pool=80_000,
    pairs=90_000,
    verse_model=VerseModelRecipe(ModelSpec(f"{_SMOLLM}-360M", "causal", rank=8), book_verses=1_200),
).mitigated("fair")

_TINY_CLASSIFIER = ClassifierRecipe(
    ModelSpec(_MINILM, layers=1, rank=4),
    epochs=2,
    rate=5e-3,
    probe=True,
    balance=0.5,
    dropout=False,
)

TINY = Profile(
    name="tiny",
    sentiment=SentimentRecipe(_TINY_CLASSIFIER, replace(_TINY_CLASSIFIER, epochs=1), verses=500),
    rewriter=RewriterRecipe(
        ModelSpec(_T5, "seq2seq", layers=1, rank=8), steps=60, batch=8, rate=1e-2, parallel=True
    ),
    generator=GeneratorRecipe(
        ModelSpec(_GPT2, "causal", layers=1), vocabulary=1_500, steps=100, batch=16, rate=5e-3
    ),
    trunk=TrunkRecipe(ModelSpec(_MINILM, layers=1, rank=4), steps=10, batch=32),
    heads=HeadsRecipe(steps=40, self_weight=0.01, batch=64, hidden=32),
    pool=600,
    verses=4_000,
    verse_model=VerseModelRecipe(
        ModelSpec(f"{_SMOLLM}-135M", "causal", rank=4),
        book_verses=50,
        written_verses=350,
        batch=2,
        rate=3e-3,
        readings=150,
        drafts_a_verse=1.05,
    ),
    joint=JointRecipe(
        ModelSpec(_T5, "seq2seq", layers=1, rank=4), warm_steps=5, steps=5, batch=8, parallel=True
    ),
).mitigated("fair")

PAPER = replace(
    CPU,
    name="paper",
    sentiment=SentimentRecipe(
        ClassifierRecipe(
            ModelSpec(
                "google-bert/bert-base-uncased", rank=None, embedding_rank=None, pooling="first"
            ),
            epochs=5,
            rate=1e-5,
            blind=False,
        )
    ),
    rewriter=PaperRecipe(steps=100_000, vocabulary=20_000, batch=256),
    joint=replace(CPU.joint, warm_steps=3_000, steps=3_000),
    generator=replace(CPU.generator, steps=15_000),
    verse_model=VerseModelRecipe(
        ModelSpec(f"{_SMOLLM}-360M", "causal", rank=8),
        book_verses=100_000,
        batch=16,
        drafts_a_verse=3,
    ),
    towers=PaperTowersRecipe(steps=50_000),
    pairs=None,
).mitigated("paper")

PROFILES = {profile.name: profile for profile in (TINY, CPU, PAPER)}
