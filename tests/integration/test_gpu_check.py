import json
import subprocess
import sys

from rig import ROOT


def test_every_part_of_the_gpu_check_passes_at_a_small_size(tmp_path):
    command = ["make", "gpu-check", f"PYTHON={sys.executable}", f"OUT={tmp_path}", "ARGS=--small"]
    subprocess.run(command, cwd=ROOT, check=True)
    parts = json.loads((tmp_path / "gpu-check.json").read_text())["parts"]
    assert [own["status"] for own in parts.values()] == ["passed"] * 6
