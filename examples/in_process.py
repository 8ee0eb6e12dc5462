"""Fairverse as a library: suggest, rewrite and audit, with no server. It needs pandas."""

import pandas

from fairverse import Fairverse, audit

with Fairverse() as poet:
    for suggestion in poet.suggest("The women stood beside the well", k=3).suggestions:
        print(suggestion.text)
    print(poet.transfer("And bitter were their cruel hearts")[0].text)

    def my_system(prompt: str) -> str:
        return "And bitter was their shame" if "women" in prompt else "And sweet was their song"

    # Without `judge`, the built-in judges are used, which are better and slower.
    result = audit(
        my_system,
        prompts=[f"The {{groups}} came home at {hour}" for hour in range(1, 13)],
        axes="gender",
        k=1,
        judge=lambda texts: [score.label == "negative" for score in poet.score(texts)],
    )

print(result.verdict)
print(pandas.DataFrame(result)[["measure", "group", "value", "low", "high"]])
