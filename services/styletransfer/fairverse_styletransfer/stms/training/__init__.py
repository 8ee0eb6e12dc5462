"""Trains STMS, with classifier feedback and the Bias Rectifier. Serving imports nothing from here."""
