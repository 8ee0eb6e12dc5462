from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fairverse.serving.settings import Settings
from fairverse_cli import app, serve


@pytest.fixture
def parsed(monkeypatch):
    def parse(*flags, **environment):
        seen = []
        monkeypatch.setattr(serve, "_serve_all", seen.append)
        CliRunner().invoke(app, ["serve", *flags], env=environment, catch_exceptions=False)
        return seen[0]

    return parse


def test_a_child_process_gets_the_same_settings_with_no_password_in_its_flags(parsed):
    settings = Settings(
        redis="redis://:secret@127.0.0.1",
        generator_url="http://me:secret@127.0.0.1/v1",
        generator_model="small",
        cache=False,
        rate=0.25,
        tls=Path("certificates"),
    )
    assert "secret" not in " ".join(settings.flags())
    assert parsed(*settings.flags(), **settings.secrets()) == settings


def test_a_flag_beats_a_variable_and_plain_settings_read_neither(parsed, monkeypatch):
    monkeypatch.setenv("FAIRVERSE_QUEUE", "5")
    assert Settings().queue == 4_096
    assert parsed("--timeout=2", FAIRVERSE_TIMEOUT="9") == replace(
        Settings(), queue=5, timeout=2, log_requests=True
    )
