"""STMS: one decoder that changes several styles at once, taught with a classifier for each."""
