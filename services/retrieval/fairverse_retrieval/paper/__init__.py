"""The first paper's own towers, trained from scratch, which the `paper` profile serves."""
