"""Copies a bundle with one more poet or style."""
