import numpy as np

from fairverse_models.recent import Recent


def test_only_what_is_not_kept_is_encoded_even_in_a_batch_larger_than_the_cache():
    asked = []

    def encode(texts):
        asked.append("".join(texts))
        return np.array([[ord(text)] for text in texts], dtype=np.float32)

    recent = Recent(encode, 2)
    for texts in ("aba", "bc", "a", "acdef"):
        assert recent(list(texts))[:, 0].tolist() == list(map(ord, texts))
    assert asked == ["ab", "c", "a", "def"]
