"""Trains the towers. Serving imports nothing from here."""
