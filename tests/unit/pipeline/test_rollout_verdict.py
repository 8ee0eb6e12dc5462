"""The rollout's decisions, on simulated traffic."""

import re
import runpy
from collections import Counter
from types import SimpleNamespace

import pytest

from fairverse_pipeline.rollout.controller import Controller
from fairverse_pipeline.rollout.differences import Shares
from fairverse_pipeline.rollout.observe import Prometheus
from fairverse_pipeline.rollout.state import Phase, Plan
from fairverse_pipeline.rollout.verdict import Action, Evidence, Service, decide
from rig import ROOT

GROUPS = [f"group {n}" for n in range(25)]
HEALTHY = Service(1_000, 0, 0.02)


rollout = runpy.run_path(str(ROOT / "benchmarks" / "rollout.py"))["rollout"]


def test_equal_arms_are_seldom_rolled_back_though_a_sessions_answers_are_alike():
    ends = Counter(rollout(seed, 0.0, probes=True) for seed in range(60))
    assert ends["rolled back"] < 3
    assert ends["promoted"] >= 54


def test_counting_each_answer_apart_would_roll_many_of_those_back():
    ends = [rollout(seed, 0.0, probes=True, by_session=False) for seed in range(20)]
    assert ends.count("rolled back") > 5


def test_ten_points_on_one_group_are_caught_four_times_in_five_though_the_probes_are_clean():
    assert sum(rollout(seed, 0.1, probes=True) == "rolled back" for seed in range(60)) >= 48


def test_good_probes_do_not_clear_a_group_whose_live_traffic_suggests_harm():
    probes = {name: [0.1, -0.1] * 36 for name in GROUPS}
    live = {"group 3": (Shares(400, 40, 20), Shares(30, 7, 3))}
    assert decide(Evidence(HEALTHY, HEALTHY, live, probes), GROUPS, 1) == (
        Action.WAIT,
        '"group 3" may be getting 13 points more negative verses live',
    )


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
        ("candidate", Phase.ROLLED_BACK, '"woman" gets 30 points more harmful verses live'),
        ("stable", Phase.PROMOTED, ""),
    ],
)
def test_a_rollout_reads_the_harmful_share_and_turns_back_if_it_rises(worse, phase, reason):
    class Recorded(Prometheus):
        def query(self, expression, label=""):
            if found := re.search(r'arm="(\w+)", measure="(\w+)"', expression):
                share = 0.3 if (found[2], found[1]) == ("harmful", worse) else 0.0
                sums = {"n": 1, "y": share, "yy": share**2, "ny": share, "nn": 1}
                return {f"{name} woman": 500 * each for name, each in sums.items()}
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
