"""Offline work: the corpus, the build and the audit."""
