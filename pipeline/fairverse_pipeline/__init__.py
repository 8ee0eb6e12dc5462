"""Offline work: the corpus, the build and the audit."""

import fairverse.compat  # noqa: F401  (serves this package's old names)
