"""`fairverse rollout`: a canary release of a variant or a bundle, gated on each group's metrics."""
