"""The retrieval service: next verse prediction, with the verse pool, the towers and the index."""

import fairverse.compat  # noqa: F401  (serves this package's old names)
