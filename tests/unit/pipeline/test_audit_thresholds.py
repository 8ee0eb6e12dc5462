"""Which `--fail-if` thresholds are taken, and which are refused."""

import pytest

from fairverse.errors import InvalidArgument
from fairverse_pipeline.audit.thresholds import Threshold


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("gap>10", "can never fail: gap is a fraction, from 0 to 1; write 0.1 or 10%"),
        ("lazy.gap.low > 1", "can never fail.*write 0.01 or 1%"),
        ("gap>=150%", "can never fail"),
        ("gap<0", "can never fail"),
        ("gap_excess>5", "can never fail"),
        ("relevance.change<-5", "can never fail.*write -0.05 or -5%"),
        ("relevance<70", "always fails.*write 0.7 or 70%"),
        ("paper_mean<-2", "can never fail.*from -1 to 1"),
        ("distinct<70%", "a count"),
        ("corrected_p.low<0.05", "no interval"),
        ("corrected_p<0.0001", "only to 0.001"),
        ("baseline.gap.change>0", "always 0"),
    ],
)
def test_a_threshold_off_its_measures_scale_is_refused_with_the_cause(test, message):
    with pytest.raises(InvalidArgument, match=message):
        Threshold.parse(test)


@pytest.mark.parametrize(
    ("test", "limit"),
    [
        ("gap>10%", 0.1),
        ("gap>=1", 1),
        ("gap_excess.low>0", 0),
        ("paper_mean<-0.1", -0.1),
        ("negative_sad.change.high<0", 0),
        ("distinct<1500", 1500),
        ("distinct.change<-200", -200),
    ],
)
def test_a_threshold_that_can_fail_is_taken(test, limit):
    assert Threshold.parse(test).limit == limit
