"""Parses books and plain-text poems into the next-verse prediction dataset of section 2."""
