"""Trains the sentiment classifier. Serving imports nothing from here."""
