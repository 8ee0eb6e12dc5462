import json
import subprocess
import sys
from pathlib import Path

import yaml

from rig import ROOT

MONITORING = ROOT / "k8s" / "monitoring"


def test_the_dockerfiles_pass_hadolint_and_compose_builds_the_cpu_services():
    files = [*ROOT.glob("services/*/*Dockerfile"), ROOT / "pipeline/Dockerfile"]
    subprocess.run([Path(sys.executable).with_name("hadolint"), *files], check=True)
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"].values()
    assert {ROOT / own["build"]["dockerfile"] for own in services if "build" in own} == set(
        ROOT.glob("services/*/Dockerfile")
    )
    assert all(port.startswith("127.0.0.1:") for own in services for port in own.get("ports", ()))


def test_the_committed_dashboards_are_what_their_code_writes(tmp_path):
    subprocess.run([sys.executable, MONITORING / "dashboards.py", tmp_path], check=True)
    written, committed = (
        {path.name: json.loads(path.read_text()) for path in folder.glob("*.json")}
        for folder in (tmp_path, MONITORING / "dashboards")
    )
    assert written == committed != {}
