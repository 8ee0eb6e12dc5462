"""The style-transfer service: `drg` for sentiment, `diction` by rule, `stms` for several styles."""

import fairverse.compat  # noqa: F401  (serves this package's old names)
