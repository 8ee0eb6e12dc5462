"""What is served quickly must agree with what is computed exactly."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from fairverse.serving.settings import STARTER
from fairverse_models import lora
from fairverse_models.classifier import Classifier
from fairverse_models.hub import base_folder
from fairverse_models.identity_masking import mask_identity
from fairverse_models.runtime import Tokens
from fairverse_models.spec import HEAD, ModelSpec
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.search.faiss_index import Index
from fairverse_retrieval.towers.encoding import load_towers, with_polish, with_polish_weight
from fairverse_retrieval.towers.features import query_features
from fairverse_retrieval.towers.model import Heads, Projection
from rig import spread

RETRIEVAL = STARTER / "retrieval"


def in_float(folder, texts):
    spec = ModelSpec.read(folder)
    with torch.no_grad():
        return lora.pooled(
            lora.merged(lora.load(folder)), spec, Tokens(base_folder(spec.base))(texts)
        )


def test_int8_labels_are_the_float_models(pool, detector):
    texts, folder = spread(pool, 1_000), STARTER / "sentiment"
    head = load_file(folder / HEAD)
    exact = (
        in_float(folder, [mask_identity(text, detector) for text in texts])
        @ head["weight"].float().T
        + head["bias"]
    )
    assert (
        Classifier(folder, detector).probabilities(texts).argmax(1) == exact.argmax(1).numpy()
    ).mean() >= 0.99


def test_the_served_trunk_and_the_shortlist_find_the_float_models_top_ten(detector):
    verses, codes = read_pool(RETRIEVAL)
    towers, texts = (
        load_towers(RETRIEVAL, ["augmented"], detector),
        spread(verses, 100),
    )
    stored = with_polish(towers.pool("augmented", verses, codes), verses)
    exact = Projection.load(RETRIEVAL / "trunk")(in_float(RETRIEVAL / "trunk", texts).numpy())
    exact = Heads(RETRIEVAL / "heads/augmented.safetensors")(
        "query", exact, query_features(texts, detector)
    )
    queries = with_polish_weight(towers.queries("augmented", [[text] for text in texts]))
    rankings = Index(stored).rank_all(queries, [np.ones(len(verses), dtype=bool)] * len(texts), 10)
    found = [{row for row, _ in islice(own, 10)} for own in rankings]

    def shared_with(asked):
        best = np.argpartition(-asked @ stored.T, 10)[:, :10]
        return np.mean([len(own & set(true)) for own, true in zip(found, best, strict=True)])

    assert shared_with(queries) >= 9.8
    # int8 swaps verses that nearly tie: by the float model's own scores, next to nothing is lost.
    assert shared_with(with_polish_weight(exact)) >= 8.3
    scores = with_polish_weight(exact) @ stored.T
    served = np.mean([own[list(rows)] for own, rows in zip(scores, found, strict=True)])
    assert served > np.sort(scores)[:, -12:].mean()


def test_a_search_does_not_depend_on_its_batch(client, pool):
    verses = spread(pool, 32)
    with ThreadPoolExecutor(len(verses)) as threads:
        together = [s for reply in threads.map(client.suggest, verses) for s in reply.suggestions]
    alone = [s for verse in verses for s in client.suggest(verse).suggestions]
    assert [s.text for s in together] == [s.text for s in alone]
    assert [s.score for s in together] == pytest.approx([s.score for s in alone], abs=1e-5)
