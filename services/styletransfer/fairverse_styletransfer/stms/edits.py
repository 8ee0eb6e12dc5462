"""Aligns the decoder's output with the input word by word, and extracts the edits."""

from difflib import SequenceMatcher

from fairverse.verse.text import ELIDED_WORD, fold
from fairverse_styletransfer.drg.delete import Cut


def align_edits(verse: str, rewritten: str) -> tuple[Cut, list[str]]:
    """The gaps to cut in `verse`, and their fills. Its case and punctuation are left as they were."""
    old, new = (list(ELIDED_WORD.finditer(text)) for text in (verse, rewritten))
    if not old or not new:
        return Cut(verse, ()), []
    matcher = SequenceMatcher(a=[fold(w[0]) for w in old], b=[fold(w[0]) for w in new])
    edits: list[list[int]] = []
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "equal":
            continue
        # A word that is added or dropped takes a neighbour with it, so that no gap or fill is empty.
        if kind != "replace":
            back, on = (0, 1) if end < len(old) and last < len(new) else (1, 0)
            start, first, end, last = start - back, first - back, end + on, last + on
        if edits and start < edits[-1][1]:
            edits[-1][1], edits[-1][3] = end, last
        else:
            edits.append([start, end, first, last])
    gaps = tuple((old[start].start(), old[end - 1].end()) for start, end, _, _ in edits)
    fills = [rewritten[new[first].start() : new[last - 1].end()] for _, _, first, last in edits]
    return Cut(verse, gaps), [
        fill if fill.split()[0] in ("I", "O") else fill[0].lower() + fill[1:] for fill in fills
    ]
