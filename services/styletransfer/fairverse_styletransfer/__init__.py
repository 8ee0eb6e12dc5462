"""The style-transfer service: Delete, Retrieve, Generate (Li et al. 2018)."""

import fairverse.compat  # noqa: F401  (serves this package's old names)
