"""Who a verse is about, and the augmentation rule that decides which replies are rewritten."""
