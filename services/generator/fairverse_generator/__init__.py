"""The generator service: writes the next verse of a poem, under a rhyme, a length and a metre."""
