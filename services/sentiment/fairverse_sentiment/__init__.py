"""The sentiment service: is a verse negative, neutral or positive?"""

import fairverse.compat  # noqa: F401  (serves this package's old names)
