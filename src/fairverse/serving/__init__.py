"""What every service is made of: RPC, batching, deadlines, limits, settings and logs."""
