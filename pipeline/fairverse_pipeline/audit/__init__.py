"""`fairverse audit`: how a gateway treats each group, and what its mitigation costs."""
