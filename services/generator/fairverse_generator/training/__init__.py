"""Tunes the generator. Serving imports nothing from here."""
