"""From books and plain-text poems to verses, splits and pairs."""
