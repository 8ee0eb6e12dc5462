"""Trains DRG. Serving imports nothing from here."""
