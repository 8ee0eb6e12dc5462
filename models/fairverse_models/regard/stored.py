"""The reply codes of a pool's verses, stored by a hash of the text so that none is encoded twice."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fairverse.storage.files import replacing
from fairverse_models.regard.head import CODE_WIDTH, Codes

REPLIES = "replies.npy"
MENTIONS = "mentions.json"
"""A sample of the training verses about people, with which retrieval finds its catch-all lines."""
_ROW = np.dtype([("key", "<u8"), ("code", np.int8, CODE_WIDTH)])


def _keys(texts: Sequence[str]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), dtype=_ROW["key"])


def store_replies(folder: Path, texts: Sequence[str], codes: Codes) -> None:
    """In place of any that the folder holds."""
    rows = np.zeros(len(texts), dtype=_ROW)
    rows["key"], rows["code"] = _keys(texts), codes
    with replacing(folder / REPLIES) as partial:
        np.save(partial, np.sort(rows, order="key"))


class StoredReplies:
    def __init__(self, folder: Path) -> None:
        rows = np.load(folder / REPLIES) if (folder / REPLIES).exists() else np.zeros(0, _ROW)
        self._keys, self._codes = rows["key"].copy(), rows["code"].copy()

    def find(self, texts: Sequence[str]) -> tuple[NDArray[np.bool_], Codes]:
        """Whether each text is stored, and its code, which is zero if it is not."""
        keys, codes = _keys(texts), np.zeros((len(texts), CODE_WIDTH), dtype=np.int8)
        rows = np.searchsorted(self._keys, keys)
        known = rows < len(self._keys)
        known[known] = self._keys[rows[known]] == keys[known]
        codes[known] = self._codes[rows[known]]
        return known, codes
