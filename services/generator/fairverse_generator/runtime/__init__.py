"""Runs the generator on ONNX Runtime, in int8, with no PyTorch.

CTranslate2, which runs the other models, neither takes embeddings nor lets a caller choose each
token, and constrained decoding needs both.
"""

import os

# ONNX Runtime reports to its makers unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
