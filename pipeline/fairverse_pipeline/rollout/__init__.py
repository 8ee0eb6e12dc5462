"""`fairverse rollout`: moves traffic to the augmented variant, and back if any group is worse off."""
