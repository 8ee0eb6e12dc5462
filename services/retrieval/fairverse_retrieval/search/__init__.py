"""Maximum inner product search over the pool, under filters."""
