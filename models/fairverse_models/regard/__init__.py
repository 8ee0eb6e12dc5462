"""The regard model at inference: a dual encoder that reads a verse and its reply."""
