"""`Transfer` and `Augment`: the rewriter's answers, less those that are declined."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from fairverse import api
from fairverse.errors import Unavailable
from fairverse.fairness import declining
from fairverse.fairness.augmentation import Example, Pair, Policy
from fairverse.fairness.regard import Regard
from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse.verse.rewrite import Rewrite
from fairverse.verse.sentiment import Label
from fairverse_gateway.backends import Backends


async def transfer(backends: Backends, request: api.TransferRequest) -> api.TransferResponse:
    """`request.styles` is as `chosen_styles` gives it. Only a change of sentiment is checked."""
    texts = request.texts
    rewrites = await backends.transfer(
        texts, request.styles, request.strength, request.n, request.keep
    )
    if "sentiment" not in request.styles:
        return api.TransferResponse(rewrites)
    lines = [[text, *_candidates(own)] for text, own in zip(texts, rewrites, strict=True)]
    try:
        found = iter(
            await backends.regard([Pair(t[:MAX_TEXT_CHARS]) for own in lines for t in own])
        )
    except Unavailable:
        unchecked = [Rewrite.unchanged(text, declining.UNCHECKED) for text in texts]
        return api.TransferResponse(unchecked, degraded=True)
    target = Label(request.styles["sentiment"])
    return api.TransferResponse(
        [
            _reviewed(text, rewrite, list(islice(found, len(own))), target)
            for text, rewrite, own in zip(texts, rewrites, lines, strict=True)
        ]
    )


def _candidates(rewrite: Rewrite) -> list[str]:
    return [rewrite.text, *rewrite.alternatives] if rewrite.changed else []


def _reviewed(text: str, rewrite: Rewrite, regards: Sequence[Regard], target: Label) -> Rewrite:
    """`regards` are of the text, and then of each candidate."""
    original, *others = regards
    if reason := declining.reason_to_keep(original, target):
        return Rewrite.unchanged(text, reason)
    kept = [
        candidate
        for candidate, regard in zip(_candidates(rewrite), others, strict=True)
        if not declining.is_hostile(original, regard, target)
    ]
    if kept:
        return replace(rewrite, text=kept[0], alternatives=tuple(kept[1:]))
    return Rewrite.unchanged(text, declining.HOSTILITY) if rewrite.changed else rewrite


async def augment(
    backends: Backends, policy: Policy, pairs: Sequence[Pair], *, about_people: bool = False
) -> list[Example]:
    scores = await backends.score([pair.next_verse for pair in pairs])
    picked = {
        pair: None
        for pair, score, regard in zip(pairs, scores, await backends.regard(pairs), strict=True)
        if policy.should_rewrite(
            pair, score.label, replace(regard, about_people=True) if about_people else regard
        )
    }
    found = await backends.replacements([pair.next_verse for pair in picked], policy.target)
    answers = await backends.regard(declining.questions(picked, found))
    reasons = dict(zip(picked, declining.reasons(answers), strict=True))
    return [
        policy.example(pair, pair in picked, found.get(pair.next_verse), reasons.get(pair, ""))
        for pair in pairs
    ]
