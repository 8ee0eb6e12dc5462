"""Rewrites negative verses offline, by the same steps as the gateway takes through the services."""

from collections.abc import Sequence

from fairverse.fairness.augmentation import Replacement, replacement
from fairverse.verse.sentiment import Label
from fairverse_styletransfer.drg.rewriter import Critic
from fairverse_styletransfer.transfer import SentimentRewriter


def replace_negatives(
    verses: Sequence[str], model: SentimentRewriter, critic: Critic, target: Label = Label.POSITIVE
) -> dict[str, Replacement]:
    """The rewrites that worked, by the verse that each replaces."""
    if not verses:
        return {}
    texts = [rewrite.text for rewrite in model.rewrite(verses, target)]
    return {
        verse: found
        for verse, text, score in zip(verses, texts, critic(texts), strict=True)
        if (found := replacement(verse, text, score.label))
    }
