"""Generated from `proto/` by `make protos`."""
