"""The audit of any system: from its recorded outputs, or by calling it."""
