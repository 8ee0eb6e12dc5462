"""Trains the paper's dual encoder from scratch (appendix A.4), with data parallelism."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import torch
from sentencepiece import SentencePieceTrainer
from torch import distributed
from torch.nn.parallel import DistributedDataParallel

from fairverse.errors import FairverseError
from fairverse.storage.files import read_json, replacing, write_json
from fairverse.verse.text import plain
from fairverse_models import lora
from fairverse_models.distributed import launch, run_worker
from fairverse_models.training import batches, device, fit
from fairverse_retrieval.towers.model import PAPER_TOWERS
from fairverse_retrieval.towers.paper_model import PAD, SHAPE, DualEncoder, Pieces, Shape
from fairverse_retrieval.training.loss import COSINE_SCALE, next_verse_loss

Triple = tuple[str, str, str]
"""A verse, its positive, and its hard negative or an empty string."""


@dataclass(frozen=True)
class PaperTowersRecipe:
    steps: int
    shape: Shape = field(default_factory=Shape)
    batch: int = 100
    """For each process."""
    rate: float = 2e-4
    processes: int | None = None
    """One for each GPU, unless given."""


def train_paper_towers(
    variants: Mapping[str, Sequence[Triple]], recipe: PaperTowersRecipe, seed: int, folder: Path
) -> None:
    """Writes each variant's towers to `folder`, and keeps its working files beside it."""
    if (folder / SHAPE).exists():
        # Towers that are partly trained must finish with the score that they began with.
        recipe = replace(recipe, shape=replace(recipe.shape, score=Shape.read(folder).score))
    write_json(folder / SHAPE, asdict(recipe.shape))
    if not (folder / PAPER_TOWERS).exists():
        with replacing(folder / PAPER_TOWERS) as partial, partial.open("wb") as stream:
            SentencePieceTrainer.train(
                sentence_iterator=(plain(verse) for verse, _, _ in variants["baseline"]),
                model_writer=stream,
                vocab_size=recipe.shape.pieces,
                hard_vocab_limit=False,
                pad_id=PAD,
                unk_id=3,
                minloglevel=2,
            )
    processes = recipe.processes or (torch.cuda.device_count() if device().type == "cuda" else 1)
    for name, triples in variants.items():
        if (out := folder / f"{name}.safetensors").exists():
            continue
        job = folder.with_name(f"{name}.job")
        write_json(job, {**asdict(recipe), "seed": seed, "triples": triples, "out": str(out)})
        if not launch(__name__, job, processes):
            raise FairverseError(f"training the {name} towers failed; the output above says why")


def _train(path: Path) -> None:
    """One worker's share. All hold the same weights, and each takes different batches."""
    job, rank, processes = read_json(path), distributed.get_rank(), distributed.get_world_size()
    out, shape = Path(job["out"]), Shape(**job["shape"])
    torch.manual_seed(job["seed"])
    model, pieces = DualEncoder(shape).to(device()), Pieces(out.parent)
    parallel = DistributedDataParallel(model)
    scale = COSINE_SCALE if shape.score == "cosine" else 1.0

    def loss(batch: list[Triple]) -> torch.Tensor:
        verses, positives, hard = zip(*batch, strict=True)
        queries, candidates = parallel(pieces(verses), pieces([*positives, *hard, *verses]))
        true, hard_negatives, inputs = candidates.chunk(3)
        has_hard = torch.tensor([float(bool(text)) for text in hard], device=device())
        negatives = [(hard_negatives, has_hard), (inputs, torch.ones_like(has_hard))]
        return next_verse_loss(queries, true, negatives, scale=scale)

    planned = batches(job["triples"], job["batch"], job["steps"] * processes, job["seed"])
    checkpoint = path.with_suffix(".checkpoint")
    fit(model, planned[rank::processes], loss, job["rate"], out.stem, checkpoint)
    if rank == 0:
        with replacing(out) as partial:
            lora.save_tensors(dict(model.state_dict()), partial)


if __name__ == "__main__":
    run_worker(_train)
