"""Archaic and modern diction."""
