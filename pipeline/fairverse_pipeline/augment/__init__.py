"""`fairverse augment`: a file of pairs through the gateway, exactly once."""
