"""The retrieval service: the verse pool, the generator that writes it, the towers and the index."""
