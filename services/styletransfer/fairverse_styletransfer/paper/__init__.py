"""The first paper's own Delete, Retrieve, Generate, which the `paper` profile serves."""
