"""The dual encoder as it is served."""
