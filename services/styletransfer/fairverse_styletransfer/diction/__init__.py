"""Archaic and modern diction, by rule: pronouns, their verbs, and words such as "ere"."""
