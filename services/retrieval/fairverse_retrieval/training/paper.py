"""Trains the paper's towers under `torchrun`, on one machine's processes."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from sentencepiece import SentencePieceTrainer
from torch import distributed
from torch.nn.parallel import DistributedDataParallel

from fairverse.errors import FairverseError
from fairverse.storage.files import read_json, replacing, write_json
from fairverse.verse.text import plain
from fairverse_models import lora
from fairverse_models.training import batches, device, fit
from fairverse_retrieval.towers.model import PAPER_TOWERS
from fairverse_retrieval.towers.paper_model import PAD, SHAPE, DualEncoder, Pieces, Shape
from fairverse_retrieval.training.towers import next_verse_loss

Triple = tuple[str, str, str]
"""A verse, its positive, and its hard negative or nothing."""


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
        job = folder.with_name(f"{name}.json")
        write_json(job, {**asdict(recipe), "seed": seed, "triples": triples, "out": str(out)})
        launch = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
        loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        if subprocess.run([*launch, *loopback, "-m", __name__, str(job)], check=False).returncode:
            raise FairverseError(f"training the {name} towers failed; the output above says why")


def _work(path: Path) -> None:
    """One process's share. All hold the same weights, and each takes other batches."""
    job, cuda = read_json(path), device().type == "cuda"
    if cuda:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if cuda else "gloo")
    rank, processes, out = distributed.get_rank(), distributed.get_world_size(), Path(job["out"])
    torch.manual_seed(job["seed"])
    model, pieces = DualEncoder(Shape(**job["shape"])).to(device()), Pieces(out.parent)
    shared = DistributedDataParallel(model)

    def loss(batch: list[Triple]) -> torch.Tensor:
        verses, positives, hard = zip(*batch, strict=True)
        queries, candidates = shared(pieces(verses), pieces([*positives, *hard, *verses]))
        true, rewritten, own = candidates.chunk(3)
        has_hard = torch.tensor([float(bool(text)) for text in hard], device=device())
        return next_verse_loss(
            queries, true, [(rewritten, has_hard), (own, torch.ones_like(has_hard))]
        )

    planned = batches(job["triples"], job["batch"], job["steps"] * processes, job["seed"])
    fit(
        model,
        planned[rank::processes],
        loss,
        job["rate"],
        out.stem,
        path.with_suffix(".checkpoint"),
    )
    if rank == 0:
        with replacing(out) as partial:
            lora.save_tensors(dict(model.state_dict()), partial)
    distributed.destroy_process_group()


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
