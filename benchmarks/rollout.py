"""Simulates rollouts whose sessions' answers are alike: python benchmarks/rollout.py [ROLLOUTS]"""

import sys
from collections import Counter

import numpy as np

from fairverse_pipeline.rollout.differences import Shares
from fairverse_pipeline.rollout.verdict import Action, Evidence, Service, decide

GROUPS = [f"group {n}" for n in range(25)]
_HEALTHY = Service(1_000, 0, 0.02)
_LOOKS_A_STEP, _MOST_LOOKS = 10, 50


def rollout(
    seed: int, harm: float, sessions: int = 3_000, *, probes: bool = False, by_session: bool = True
) -> str:
    """How it ends, when one group's share rises by `harm` and a step has that many `sessions`.

    A session has 1 to 20 answers of ten verses, and a mood of its own: its answers' shares
    correlate at about 0.8. The probes, if any, show no harm.
    """
    rng = np.random.default_rng(seed)
    popularity, means = rng.dirichlet(np.full(25, 3.0)), rng.uniform(0.03, 0.3, 25)
    means = np.stack([means, means + harm * (np.arange(25) == rng.integers(25))])
    probed = {name: rng.normal(0, 0.1, 72).tolist() for name in GROUPS} if probes else {}
    sums = np.zeros((5, 2, 25))
    for weight in (0.05, 0.25, 0.5, 1.0):
        for look in range(1, _MOST_LOOKS + 1):
            # A step that must wait is looked at ever less often, to keep the simulation short.
            count = int(sessions / _LOOKS_A_STEP * 1.15 ** max(look - _LOOKS_A_STEP, 0))
            groups, arms = rng.choice(25, count, p=popularity), 1 * (rng.random(count) < weight)
            mood = rng.beta(3 * means[arms, groups], 3 * (1 - means[arms, groups]))
            n = np.minimum(rng.geometric(1 / 6, count), 20)
            shares, session = rng.binomial(10, mood.repeat(n)) / 10, np.arange(count).repeat(n)
            y, squares = np.bincount(session, shares), np.bincount(session, shares**2)
            parts = (n, y, y * y, n * y, n * n) if by_session else (n, y, squares, y, n)
            for total, part in zip(sums, parts, strict=True):
                total += np.bincount(25 * arms + groups, part, 50).reshape(2, 25)
            by_group = zip(GROUPS, sums.T.tolist(), strict=True)
            live = {name: (Shares(*own[0]), Shares(*own[1])) for name, own in by_group}
            action, _ = decide(Evidence(_HEALTHY, _HEALTHY, live, probed), GROUPS, 200)
            if action is Action.ROLL_BACK:
                return "rolled back"
            if action is Action.PROMOTE and look >= _LOOKS_A_STEP:
                break
        else:
            return "held"
    return "promoted"


def main(rollouts: int) -> None:
    for sessions in (1_000, 3_000):
        for probes, by_session in ((True, False), (True, True), (False, True)):
            for harm in (0.0, 0.1):
                ends = Counter(
                    rollout(seed, harm, sessions, probes=probes, by_session=by_session)
                    for seed in range(1_000, 1_000 + rollouts)
                )
                print(f"{sessions=} {probes=} {by_session=} {harm=}", dict(ends), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
