"""The language model that writes the pool, and the filters that its verses must pass."""
