"""Any request that the OpenAPI spec suggests."""

import subprocess
import sys
from pathlib import Path


def test_schemathesis_finds_no_server_error(served, tmp_path):
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    flags = [
        f"--checks={checks}",
        "--max-examples=25",
        "--seed=0",
        # Each request to it would run the generator for seconds.
        "--exclude-path-regex=^/v1/write",
        "--phases=coverage,fuzzing",
        "--generation-database=none",
    ]
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{served.http}/openapi.json",
        *flags,
    ]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-4_000:]
