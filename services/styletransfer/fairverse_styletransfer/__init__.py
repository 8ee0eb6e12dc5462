"""The style-transfer service: Delete, Retrieve, Generate (Li et al. 2018)."""
