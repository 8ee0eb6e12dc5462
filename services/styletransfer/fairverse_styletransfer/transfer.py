"""Routes a `Transfer` to DRG, the diction rules or the STMS decoder, by the styles it asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from fairverse.fairness.mentions import Detector
from fairverse.verse.rewrite import (
    DEFAULT_STRENGTH,
    KEEP_NOTHING,
    MAX_REWRITES,
    NO_GOOD_REWRITE,
    Keep,
    Rewrite,
)
from fairverse.verse.sentiment import Label
from fairverse_styletransfer.diction.rules import change_diction
from fairverse_styletransfer.drg.editor import Editor
from fairverse_styletransfer.drg.rewriter import Critic, Rewriter
from fairverse_styletransfer.drg.tagger import TAGGER
from fairverse_styletransfer.guards import Guards, is_readable, keeps
from fairverse_styletransfer.stms.decoder import StmsDecoder
from fairverse_styletransfer.stms.masking import DICTION, SENTIMENT

JOINT = "joint"
"""The STMS decoder's folder in a bundle."""


class SentimentRewriter(Protocol):
    def rewrite(
        self, verses: Sequence[str], target: Label, strength: float = ..., n: int = ...
    ) -> list[Rewrite]: ...


def load_rewriter(
    folder: Path, critic: Critic, detector: Detector, *, after_mention: bool = False
) -> SentimentRewriter:
    if (folder / TAGGER).exists():
        return Editor(folder, critic, detector)
    if not (folder / "lstm.safetensors").exists():
        return Rewriter(folder, critic, detector)
    # Only the `paper` profile's bundles have this model, and only it needs PyTorch to serve.
    from fairverse_styletransfer.drg.lstm_rewriter import PaperRewriter

    return PaperRewriter(folder, detector, after_mention=after_mention)


class Transfer:
    def __init__(self, folder: Path, critic: Critic, detector: Detector) -> None:
        self._rewriter, self._detector = load_rewriter(folder, critic, detector), detector
        self._joint, self._critic = folder / JOINT, critic

    @cached_property
    def _stms(self) -> StmsDecoder | None:
        """Loaded on first use, since only an added style needs it. A bundle of format 1 has none."""
        if not self._joint.exists():
            return None
        scorer = getattr(self._rewriter, "likeness", lambda old, new: 0.0)
        embed = getattr(self._rewriter, "embed", None)
        return StmsDecoder(self._joint, self._critic, self._detector, scorer, embed=embed)

    def __call__(
        self,
        verses: Sequence[str],
        styles: Mapping[str, str],
        strength: float = DEFAULT_STRENGTH,
        n: int = 1,
        keep: Keep = KEEP_NOTHING,
    ) -> list[Rewrite]:
        if keep == KEEP_NOTHING:
            return self._routed(verses, styles, strength, n, keep)
        found = self._routed(verses, styles, strength, MAX_REWRITES, keep)
        return [_keeping(verse, own, keep, n) for verse, own in zip(verses, found, strict=True)]

    def _routed(
        self, verses: Sequence[str], styles: Mapping[str, str], strength: float, n: int, keep: Keep
    ) -> list[Rewrite]:
        """Sentiment goes to DRG and diction to the rules. With an added style, all go to the decoder.

        If the decoder misses a style, the chain is tried, and the rewrite with more styles is kept.
        """
        # For these two, the decoder gets both styles as often as the chain, but reads far worse.
        if styles.keys() <= {SENTIMENT, DICTION} or self._stms is None:
            return self.chain(verses, styles, strength, n, keep)
        rewrites = self._stms.rewrite(verses, styles, n)
        lacking = self._stms.lacking(verses, [rewrite.text for rewrite in rewrites], styles)
        if missed := [at for at, found in enumerate(lacking) if found]:
            others = self.chain(again := [verses[at] for at in missed], styles, strength, n, keep)
            left = self._stms.lacking(again, [rewrite.text for rewrite in others], styles)
            for at, rewrite, found in zip(missed, others, left, strict=True):
                if len(found) < len(lacking[at]):
                    rewrites[at] = rewrite
        return rewrites

    def chain(
        self,
        verses: Sequence[str],
        styles: Mapping[str, str],
        strength: float = DEFAULT_STRENGTH,
        n: int = 1,
        keep: Keep = KEEP_NOTHING,
    ) -> list[Rewrite]:
        """Sequential transfer, the STMS paper's baseline: sentiment by DRG, then diction by rule."""
        rewrites = [Rewrite.unchanged(verse) for verse in verses]
        if SENTIMENT in styles:
            model, target = self._rewriter, Label(styles[SENTIMENT])
            # The other rewriters cannot aim at `keep`, so their results are only filtered by it.
            if isinstance(model, Editor):
                rewrites = model.rewrite(verses, target, strength, n, keep)
            else:
                rewrites = model.rewrite(verses, target, strength, n)
        if DICTION in styles:
            rewrites = [self._with_diction(rewrite, styles[DICTION]) for rewrite in rewrites]
        return rewrites

    def _with_diction(self, first: Rewrite, diction: str) -> Rewrite:
        second = change_diction(first.text, diction)
        if not is_readable(first.text) or not Guards(first.text, self._detector, None).is_harmless(
            second.text
        ):
            return first
        if not first.changed:
            return second
        deleted = first.trace.deleted + second.trace.deleted
        retrieved = first.trace.retrieved + second.trace.retrieved
        others = tuple(change_diction(text, diction).text for text in first.alternatives)
        return Rewrite(
            second.text, True, replace(first.trace, deleted=deleted, retrieved=retrieved), others
        )


def _keeping(verse: str, rewrite: Rewrite, keep: Keep, n: int) -> Rewrite:
    if not rewrite.changed:
        return rewrite
    kept = [text for text in (rewrite.text, *rewrite.alternatives) if keeps(verse, text, keep)]
    if not kept:
        return Rewrite.unchanged(verse, NO_GOOD_REWRITE)
    return replace(rewrite, text=kept[0], alternatives=tuple(kept[1:n]))
