"""STMS: one decoder that changes several styles at once."""
