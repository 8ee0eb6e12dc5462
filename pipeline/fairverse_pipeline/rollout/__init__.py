"""`fairverse rollout`: a canary release of the augmented variant, gated on each group's metrics."""
