"""Drafts the pool on every core, in chunks that are each written once."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fairverse.serving.host import threads
from fairverse.storage.files import read_json, write_json
from fairverse.storage.progress import track
from fairverse_generator.training.examples import Stanza
from fairverse_generator.training.moods import drafts_by_mood
from fairverse_generator.training.pool import draft_verses
from fairverse_generator.writer import Writer

_CHUNK = 400


def draft_pool(
    model: Path, stanzas: Mapping[str, Sequence[Stanza]], each: int, seed: int, work: Path
) -> dict[str, dict[str, float]]:
    """About `each` scored drafts for each poet. Finished chunks are kept in `work`."""
    # A core that takes a chunk of its own waits for no other, which is faster than sharing a step.
    writer = Writer(model, threads_a_step=1)
    turns = [
        (mood, min(_CHUNK, wanted - start))
        for mood, wanted in drafts_by_mood(each).items()
        for start in range(0, wanted, _CHUNK)
    ]
    chunks = [(poet, turn) for turn in range(len(turns)) for poet in stanzas]

    def draft(chunk: tuple[str, int]) -> dict[str, float]:
        poet, turn = chunk
        mood, count = turns[turn]
        path = work / f"{writer.voices.row(poet)}-{turn}-{count}.json"
        if not path.exists():
            write_json(path, draft_verses(writer, stanzas[poet], count, seed + 1_000 * turn, mood))
        return dict(read_json(path))

    drafts: dict[str, dict[str, float]] = {poet: {} for poet in stanzas}
    cores = ThreadPoolExecutor(threads())
    try:
        done = track(cores.map(draft, chunks), "pool", len(chunks))
        for found, (poet, _) in zip(done, chunks, strict=True):
            drafts[poet] |= found
    finally:
        cores.shutdown(cancel_futures=True)
    return drafts
