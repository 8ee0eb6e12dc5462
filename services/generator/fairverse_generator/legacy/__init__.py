"""The context-free GPT-2 generator that bundles of formats 1 and 2 hold, which `add-poet` still runs."""
