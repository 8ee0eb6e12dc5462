"""The retrieval service: the verse pool, the generator that writes it, the towers and the index."""

import fairverse.compat  # noqa: F401  (serves this package's old names)
