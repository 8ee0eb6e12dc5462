"""The rollout's decisions, on simulated traffic."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from fairverse_pipeline.rollout.controller import Controller
from fairverse_pipeline.rollout.differences import Shares
from fairverse_pipeline.rollout.observe import Prometheus
from fairverse_pipeline.rollout.state import Phase, Plan
from fairverse_pipeline.rollout.verdict import Action, Evidence, Service, decide

GROUPS = [f"group {n}" for n in range(25)]
HEALTHY = Service(1_000, 0, 0.02)


def rollout(seed, harm):
    """Looks after every 1,500 requests. Groups differ in how common and how negative they are."""
    rng = np.random.default_rng(seed)
    popularity, means = rng.dirichlet(np.full(25, 3.0)), rng.uniform(0.03, 0.3, 25)
    means = np.stack([means, means + harm * (np.arange(25) == rng.integers(25))])
    sums = np.zeros((3, 2, 25))
    for weight in (0.05, 0.25, 0.5, 1.0):
        action, answered = Action.WAIT, 0
        while action is Action.WAIT:
            groups, arms = (
                rng.choice(25, 1_500, p=popularity),
                (rng.random(1_500) < weight).astype(int),
            )
            # Some lines draw sad answers whatever the model, so one answer's verses are alike.
            shares = (
                rng.binomial(10, rng.beta(3 * means[arms, groups], 3 * (1 - means[arms, groups])))
                / 10
            )
            for power in range(3):
                np.add.at(sums[power], (arms, groups), shares**power)
            answered += arms.sum()
            live = {
                name: (Shares(*sums[:, 0, at]), Shares(*sums[:, 1, at]))
                for at, name in enumerate(GROUPS)
            }
            action, _ = decide(Evidence(HEALTHY, Service(answered, 0, 0.02), live), GROUPS, 200)
        if action is Action.ROLL_BACK:
            return weight
    return None


def test_equal_variants_are_rolled_back_in_under_one_rollout_in_twenty():
    assert sum(rollout(seed, 0.0) is not None for seed in range(200)) < 10


def test_fifteen_points_on_one_group_are_caught_at_the_first_step_four_times_in_five():
    assert sum(rollout(seed, 0.15) == 0.05 for seed in range(200)) >= 160


def test_no_data_is_neither_a_pass_nor_a_failure():
    assert decide(Evidence(Service(), Service(), {}), GROUPS, 1)[0] is Action.WAIT
    action, reason = decide(Evidence(HEALTHY, HEALTHY, {}), GROUPS, 1)
    assert (action, "group 0" in reason) == (Action.WAIT, True)


def test_probes_speak_for_groups_with_no_traffic():
    probes = {name: [0.1, -0.1] * 36 for name in GROUPS}
    assert decide(Evidence(HEALTHY, HEALTHY, {}, probes), GROUPS, 1)[0] is Action.PROMOTE
    action, reason = decide(
        Evidence(HEALTHY, HEALTHY, {}, probes | {"group 7": [0.3, 0.0] * 36}), GROUPS, 1
    )
    assert (action, reason) == (
        Action.ROLL_BACK,
        '"group 7" gets 15 points more negative verses on probes',
    )


@pytest.mark.parametrize(
    ("candidate", "action"),
    [
        (Service(100, 10, 0.02), Action.ROLL_BACK),
        (Service(100, 0, 0.5), Action.ROLL_BACK),
        (Service(3, 1, 0.5), Action.WAIT),
        (Service(1_000, 6, 0.06), Action.PROMOTE),
    ],
)
def test_errors_and_slowness_turn_it_back_when_there_is_enough_of_them(candidate, action):
    assert decide(Evidence(HEALTHY, candidate, {}), [], 200)[0] is action


def test_harmless_traffic_does_not_clear_a_group_whose_negative_share_is_unknown():
    alike = {"group 0": (Shares(1_000, 0, 0), Shares(1_000, 0, 0))}
    assert decide(Evidence(HEALTHY, HEALTHY, alike), GROUPS[:1], 1)[0] is Action.PROMOTE
    assert decide(Evidence(HEALTHY, HEALTHY, {}, harmful=alike), GROUPS[:1], 1)[0] is Action.WAIT


@pytest.mark.parametrize(
    ("worse", "phase", "reason"),
    [
        ("augmented", Phase.ROLLED_BACK, '"woman" gets 30 points more harmful verses live'),
        ("baseline", Phase.PROMOTED, ""),
    ],
)
def test_a_rollout_reads_the_harmful_share_and_turns_back_if_it_rises(worse, phase, reason):
    class Recorded(Prometheus):
        def query(self, expression, label=""):
            if found := re.search(r'fairverse_(\w+)_share_(\w+)\{mode="(\w+)"', expression):
                share = 0.3 if (found[1], found[3]) == ("harmful", worse) else 0.0
                return {"woman": 500 * share ** ["count", "sum", "squares_total"].index(found[2])}
            return {"": 500} if 'code=~"OK"' in expression else {}

    stored = {}
    config_map = SimpleNamespace(
        read=lambda: (stored, "1"), write=lambda data, _: stored.update(data) or True
    )
    client = SimpleNamespace(bundle=lambda: SimpleNamespace(groups=[]))
    controller = Controller(config_map, Recorded("http://127.0.0.1"), client)
    ended = controller.drive(Plan((50, 100), 0.0, 200, probes=False), interval=0)
    assert ended.phase is phase
    assert reason in ended.reason
