"""STMS (Style Transfer for Multiple Styles): one decoder that changes several styles at once."""
