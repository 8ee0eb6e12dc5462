import subprocess
import sys


def test_help_loads_nothing_heavy():
    code = "import sys, fairverse_cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "numpy", "grpc", "pydantic"} & set(loaded)
