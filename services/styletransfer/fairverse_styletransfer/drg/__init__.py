"""Delete, Retrieve, Generate (Li et al. 2018), as in section 3.3 of Sheng and Uthus 2020."""
