"""The gateway: the modes and the policy, over gRPC and HTTP. It holds no model."""
