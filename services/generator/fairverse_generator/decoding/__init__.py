"""Constrained decoding: a line's length, metre and rhyme are met token by token."""
