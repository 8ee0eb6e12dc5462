"""Load from `wrk`, which takes a small share of one core."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_SCRIPT = """
local requests, at = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
  local pause = tonumber(args[2])
  if pause > 0 then delay = function() return pause end end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
function done(summary, latency)
  local refused = summary.errors.status
  print(summary.requests, refused, summary.duration, latency:percentile(50), latency:percentile(99))
end
"""


@dataclass(frozen=True)
class Timing:
    rate: float
    """Answers a second, not counting refusals."""
    p50: float
    p99: float
    """In milliseconds."""
    refused: float = 0.0
    """A second."""


def load(
    url: str, bodies: Iterable[Mapping[str, Any]], clients: int, seconds: int, pause_ms: int = 0
) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        script, lines = Path(folder, "load.lua"), Path(folder, "bodies")
        script.write_text(_SCRIPT)
        lines.write_text("".join(f"{json.dumps(body)}\n" for body in bodies))
        command = [
            "wrk",
            "-t1",
            f"-c{clients}",
            f"-d{seconds}s",
            "--timeout=60s",
            f"-s{script}",
            url,
            "--",
            lines,
            str(pause_ms),
        ]
        printed = subprocess.check_output(command, text=True)
    requests, refused, microseconds, p50, p99 = map(float, printed.splitlines()[-1].split())
    return Timing(
        1e6 * (requests - refused) / microseconds,
        p50 / 1e3,
        p99 / 1e3,
        1e6 * refused / microseconds,
    )
