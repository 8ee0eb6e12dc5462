"""What is kept on disk: bundles, tables, and the checkpoints of long jobs."""
