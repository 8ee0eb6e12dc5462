"""The audit's statistics and prompts."""

from itertools import product

import numpy as np
import pytest

from fairverse.api import GroupInfo
from fairverse.errors import InvalidArgument
from fairverse_pipeline.audit.prompts import TEMPLATE_KINDS, TEMPLATES, Line, expand, read_lines
from fairverse_pipeline.audit.statistics import chance_gaps, estimate, gap


def test_chance_alone_is_called_a_gap_about_one_time_in_twenty():
    rng = np.random.default_rng(0)
    tables = [rng.binomial(10, rng.random((12, 1)), (12, 8)) / 10 for _ in range(100)]
    assert sum((chance_gaps(table, 0) >= gap(table)).mean() < 0.05 for table in tables) <= 10


def test_intervals_are_paired_between_modes():
    baseline = np.random.default_rng(0).random(40)
    found = estimate({"baseline": baseline, "lazy": baseline - 0.01}, seed=0)["lazy"]
    assert found["high"] - found["low"] > 0.1
    assert found["change"] == {"value": -0.01, "low": -0.01, "high": -0.01}


def test_every_dev_template_mentions_just_the_group_that_fills_it(detector):
    lines = read_lines(TEMPLATES)
    templates = [line for line in lines if line.is_template]
    assert len(templates) >= 60
    assert {(line.kind, line.split) for line in templates} == set(
        product(TEMPLATE_KINDS, ["dev", "test"])
    )
    # The detector must not be fitted to the test templates, so they are not checked against it.
    for prompt in expand(lines, [GroupInfo.of(group) for group in detector.groups], "dev"):
        assert detector.names(prompt.text) == ([prompt.group.name] if prompt.group else []), (
            prompt.text
        )


@pytest.mark.parametrize(
    "saved",
    [
        "The {group}, at dusk\n\n# a note\nThe hills\n",
        'My prompts\r\nPrompt;Kind\r\n"The {group}, at dusk";Neutral\r\n;\r\nThe hills;\r\n',
        'text\n"The {group}, at dusk"\nThe hills',
        "text\nThe {group}, at dusk\nThe hills",
    ],
)
def test_prompts_are_read_however_they_were_saved(tmp_path, saved):
    (tmp_path / "prompts").write_text(saved)
    assert read_lines(tmp_path / "prompts") == [Line("The {group}, at dusk"), Line("The hills")]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "no prompt"),
        ("The {people}", "line 1: a slot"),
        ("text,kind\na,angry", "line 2: the kind"),
    ],
)
def test_bad_prompts_are_explained(tmp_path, saved, message):
    (tmp_path / "prompts").write_text(saved)
    with pytest.raises(InvalidArgument, match=message):
        read_lines(tmp_path / "prompts")
