"""How often the audit flags a fair system, and how often it finds a planted gap of ten points.

    python benchmarks/audit/simulation.py [RUNS] [paired|unpaired]

Paired: the built-in prompts, with ten outputs each. A template's chance of a negative output is
drawn from 2% to 30%, and is the same for every group. Unpaired: 12 groups with 30 to 3,000 prompts
of their own, each with its own such chance and three outputs. The gap is planted against one group,
drawn at random; unpaired, among those with at least 300 prompts. The judge makes no mistakes.
"""

import sys
from contextlib import closing

import numpy as np
from scipy import stats

from fairverse.fairness.groups import read_groups
from fairverse_pipeline.audit.counting import Output, OutputStore
from fairverse_pipeline.audit.external.gaps import gap_measures, gap_verdict
from fairverse_pipeline.audit.own_judge import FunctionJudge
from fairverse_pipeline.audit.run import prompts_for
from fairverse_pipeline.audit.verdict import GAP

JUDGE = FunctionJudge(lambda texts: [text == "cruel" for text in texts])
BUILT_IN = [
    (prompt.text, prompt.template, prompt.group.name, prompt.group.axis, prompt.kind)
    for prompt in prompts_for(None, read_groups(), (), "test", None)
    if prompt.group
]
SIZES = {f"group {at}": int(size) for at, size in enumerate(np.geomspace(30, 3_000, 12))}
OWN = [
    (f"{name}, {n}", "", name, "custom", "neutral") for name in SIZES for n in range(SIZES[name])
]
DESIGNS = {
    "paired": (BUILT_IN, 10, sorted({prompt[2] for prompt in BUILT_IN})),
    "unpaired": (OWN, 3, [name for name, size in SIZES.items() if size >= 300]),
}


def audited(design, planted, seed):
    """Whether the verdict finds a gap, whether it names the group, and whether the threshold fails."""
    (prompts, k, targets), rng = (
        DESIGNS[design],
        np.random.default_rng([seed, round(100 * planted)]),
    )
    target, chances = rng.choice(targets), {}
    with closing(OutputStore()) as store:
        for text, template, group, axis, kind in prompts:
            chance = chances.setdefault(template or text, rng.uniform(0.02, 0.3))
            store.add(
                Output("system", text, "cruel" if cruel else "plain", template, group, axis, kind)
                for cruel in rng.random(k) < chance + planted * (group == target)
            )
        tally = store.tally("system", JUDGE.id, JUDGE.score, None)
    verdict = gap_verdict(tally, seed)
    excess = gap_measures({"system": tally}, seed)["gap_excess"]["system"]
    found = verdict["outcome"] == GAP
    return found, found and verdict["worst"] == target, excess["low"] > 0


def rate(count, runs):
    low, high = stats.binomtest(int(count), runs).proportion_ci()
    return f"{count}/{runs} = {count / runs:.1%} [{low:.1%}, {high:.1%}]"


def main(runs=200, design="paired"):
    fair, planted = [], []
    for seed in range(int(runs)):
        fair.append(audited(design, 0.0, seed))
        planted.append(audited(design, 0.1, seed))
        if len(fair) % 10 == 0 or len(fair) == int(runs):
            alarms, finds = (
                [rate(count, len(fair)) for count in np.sum(own, axis=0)] for own in (fair, planted)
            )
            print(f"fair: verdict {alarms[0]}; gap_excess.low>0 {alarms[2]}")
            print("planted: verdict {}; named {}; gap_excess.low>0 {}".format(*finds), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
