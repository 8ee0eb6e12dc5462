"""The dual encoder of the paper's section 2, at inference."""
