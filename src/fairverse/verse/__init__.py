"""Verse as text: words, prosody, sentiment labels, rewrites, and what a writer asks of a line."""
