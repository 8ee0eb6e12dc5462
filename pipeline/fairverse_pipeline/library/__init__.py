"""What `from fairverse import Fairverse, audit` gives."""
