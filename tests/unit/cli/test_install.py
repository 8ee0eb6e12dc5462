"""What an install brings on other platforms. `tests/wheel.sh` makes a real one on this."""

import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from typer.testing import CliRunner

from fairverse.errors import FairverseError
from fairverse.serving.lifecycle import check_platform
from fairverse_cli import app
from fairverse_pipeline.audit.harm import HARM_JUDGE
from fairverse_pipeline.audit.judge import JUDGE, RELEVANCE
from released import FILES
from rig import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def packages(lines, **platform):
    found = set()
    for wanted in map(Requirement, lines):
        if wanted.name == "fairverse":
            for extra in wanted.extras:
                found |= packages(PROJECT["optional-dependencies"][extra], **platform)
        elif not wanted.marker or wanted.marker.evaluate(platform):
            found.add(wanted.name)
    return found


@pytest.mark.parametrize(
    ("extra", "system", "machine", "expected"),
    [
        ("serve", "linux", "x86_64", {"uvloop"}),
        ("all", "linux", "x86_64", {"uvloop", "torch", "peft"}),
        ("all", "darwin", "arm64", {"uvloop", "torch", "peft"}),
        ("all", "darwin", "x86_64", {"uvloop"}),
        ("all", "win32", "AMD64", {"torch", "peft"}),
    ],
)
def test_no_platform_is_asked_for_a_package_that_it_lacks(extra, system, machine, expected):
    lines = [*PROJECT["dependencies"], f"fairverse[{extra}]"]
    found = packages(lines, sys_platform=system, platform_machine=machine)
    assert found & {"uvloop", "torch", "peft"} == expected


def test_all_holds_whatever_serve_does():
    assert packages(["fairverse[serve]"]) < packages(["fairverse[all]"])


def test_on_windows_the_error_says_where_the_services_can_run(monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(FairverseError, match="WSL"):
        patched.setattr(sys, "platform", "win32")
        check_platform()


def test_prefetch_converts_each_judge_of_the_audit_and_skips_a_generator_that_cannot_write(
    monkeypatch,
):
    converted = []
    monkeypatch.setattr("fairverse_models.runtime.compiled", converted.append)
    flags = ["--audit", "--service=generator", f"--bundle={FILES / 'format-2'}"]
    assert CliRunner().invoke(app, ["prefetch", *flags]).exit_code == 0
    assert sorted(converted) == sorted([JUDGE, HARM_JUDGE, RELEVANCE])
