"""`fairverse build`: from books and labelled verses to a bundle, one resumable stage at a time."""
