"""What the rewriters know of single words: similarity, counterparts and parts of speech."""
