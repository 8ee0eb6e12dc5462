"""The gateway: the modes and the policy, over gRPC and HTTP. It holds no model."""

import fairverse.compat  # noqa: F401  (serves this package's old names)
