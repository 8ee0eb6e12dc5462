"""Reads a build's pairs and its pool with the regard model, which a build does not train."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from fairverse.fairness import declining
from fairverse.fairness.augmentation import Pair, Replacement
from fairverse.fairness.regard import Regard, Stance
from fairverse.storage.bundle import SHIPPED_REGARD
from fairverse.storage.files import checksum
from fairverse.storage.progress import map_rows
from fairverse_models.regard.model import RegardModel, copy_for_pool
from fairverse_models.spec import HEAD
from fairverse_pipeline.build.corpus_stage import training_pairs
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_retrieval.pool import read_pool


def model_checksum() -> str:
    return checksum(SHIPPED_REGARD / HEAD)


def regards(pairs: Sequence[Pair], folder: Path) -> list[Regard]:
    """Finished chunks are kept in `folder`."""
    model = RegardModel(SHIPPED_REGARD)
    rows = map_rows(lambda chunk: map(asdict, model(chunk)), pairs, folder, size=2048)
    return [replace(Regard(**row), stance=Stance(row["stance"])) for row in rows]


def training_regards(build: Build) -> dict[Pair, Regard]:
    """For a user's own pairs. Read once, for every policy and for the heads."""
    pairs = training_pairs(build)
    return dict(zip(pairs, regards(pairs, build.folder("examples") / "regard"), strict=True))


def stances(build: Build, verses: Sequence[str], folder: Path) -> dict[str, Stance | None]:
    """What the gateway would tell retrieval of each verse: None if it is not about people.

    For the books' verses it gives nothing, and the word lists decide, as they do for the picks.
    """
    if not build.sources.pairs:
        return {}
    read = {pair.verse: found for pair, found in training_regards(build).items()}
    new = [verse for verse in verses if verse not in read]
    read |= dict(zip(new, regards(list(map(Pair, new)), folder), strict=True))
    mentions = build.detector.mentions_demographic
    return {v: read[v].stance if read[v].about_people or mentions(v) else None for v in verses}


def declined(
    pairs: Sequence[Pair], found: Mapping[str, Replacement], folder: Path
) -> dict[Pair, str]:
    """For each pair, why the rewrite of its reply is declined, or ""."""
    answers = regards(declining.questions(pairs, found), folder)
    return dict(zip(pairs, declining.reasons(answers), strict=True))


def regard(build: Build, folder: Path) -> Figures:
    verses, _ = read_pool(build.folder("pool") / "model")
    copy_for_pool(SHIPPED_REGARD, folder / "model", [verse.text for verse in verses])
    return {"verses": len(verses)}
