"""Delete, Retrieve, Generate (Li et al. 2018), which changes a verse's sentiment."""
