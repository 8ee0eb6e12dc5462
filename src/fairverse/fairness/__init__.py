"""Demographic groups, their mentions in a verse, and the augmentation rule."""
