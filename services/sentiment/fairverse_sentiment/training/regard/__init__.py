"""Trains the regard model, on labels that follow `rubric.md`."""
