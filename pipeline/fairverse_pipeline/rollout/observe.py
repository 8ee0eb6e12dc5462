"""Gathers a rollout's evidence: live metrics from Prometheus, and answers to probe prompts."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

import httpx

from fairverse.api import Mode
from fairverse.client import Client
from fairverse.errors import InvalidArgument, Unavailable
from fairverse.serving.split import Arm
from fairverse.storage.progress import track
from fairverse.verse.sentiment import negative_share
from fairverse_pipeline.rollout.differences import Shares
from fairverse_pipeline.rollout.verdict import Service

# The others are the caller's own doing.
_ERRORS = "INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED|FAILED_PRECONDITION|RESOURCE_EXHAUSTED"
_SUMS = ("n", "y", "yy", "ny", "nn")


class Prometheus:
    def __init__(
        self, url: str, namespace: str = "", bundles: Mapping[Arm, str] | None = None
    ) -> None:
        """With `bundles`, the arms are the gateways that serve those ids."""
        if not re.fullmatch(r"[a-z0-9-]*", namespace):
            raise InvalidArgument("--namespace takes the name of a Kubernetes namespace")
        self._namespace, self._bundles = namespace, bundles
        if not url.startswith(("http://", "https://")):
            raise InvalidArgument("--prometheus takes a URL, such as http://localhost:9090")
        self._url = url.rstrip("/")

    def query(self, expression: str, label: str = "") -> dict[str, float]:
        """An instant query's results, by the value of `label`. Series with no data are left out."""
        try:
            reply = httpx.get(f"{self._url}/api/v1/query", params={"query": expression}, timeout=20)
            series = reply.raise_for_status().json()["data"]["result"]
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError) as error:
            raise Unavailable(f"Prometheus does not answer ({type(error).__name__})") from error
        found = {own["metric"].get(label, ""): float(own["value"][1]) for own in series}
        return {name: value for name, value in found.items() if math.isfinite(value)}

    def service(self, mode: Mode | Arm, seconds: float) -> Service:
        """An arm's figures. `baseline` stands for the stable arm, and another mode for the candidate."""
        own = self._labels(Arm.STABLE if mode in (Mode.BASELINE, Arm.STABLE) else Arm.CANDIDATE)
        window = _window(seconds)
        answered, failed = (
            self.query(
                f'sum(increase(fairverse_arm_requests_total{{{own}, code=~"{codes}"}}{window}))'
            ).get("", 0.0)
            for codes in ("OK", _ERRORS)
        )
        buckets = f"sum by (le) (increase(fairverse_arm_seconds_bucket{{{own}}}{window}))"
        return Service(
            answered + failed, failed, self.query(f"histogram_quantile(0.95, {buckets})").get("")
        )

    def shares(self, seconds: float, kind: str = "negative") -> dict[str, tuple[Shares, Shares]]:
        """By group, the stable arm's and the candidate's shares of verses of that kind."""

        def of(arm: Arm) -> dict[str, Shares]:
            # One query, so that a scrape cannot fall between a group's sums.
            own = f'{{{self._labels(arm)}, measure="{kind}"}}{_window(seconds)}'
            sums = f"sum by (group, sum) (increase(fairverse_session_sums_total{own}))"
            found = self.query(f'label_join({sums}, "key", " ", "sum", "group")', "key")
            groups = [key.removeprefix("n ") for key in found if key.startswith("n ")]
            return {g: Shares(*(found.get(f"{name} {g}", 0.0) for name in _SUMS)) for g in groups}

        stable, candidate = of(Arm.STABLE), of(Arm.CANDIDATE)
        return {group: (stable[group], candidate[group]) for group in stable.keys() & candidate}

    def _labels(self, arm: Arm) -> str:
        own = f'bundle="{self._bundles[arm]}"' if self._bundles else f'arm="{arm}"'
        # An install's own Prometheus sees no other, and adds no namespace.
        return f'{own}, namespace=~"{self._namespace}|"' if self._namespace else own


def _window(seconds: float) -> str:
    return f"[{max(math.ceil(seconds), 1)}s]"


def send_probes(client: Client, prompts: Mapping[str, Sequence[str]]) -> dict[str, list[float]]:
    """For each group, one difference for each distinct prompt, however often it is listed or sent."""

    def share(prompt: str, mode: Mode) -> float:
        found = client.suggest(prompt, mode=mode).suggestions
        return negative_share([suggestion.sentiment for suggestion in found])

    return _by_group(prompts, lambda p: share(p, Mode.AUGMENTED) - share(p, Mode.BASELINE))


def compare_bundles(
    stable: Client, candidate: Client, prompts: Mapping[str, Sequence[str]]
) -> dict[str, list[float]]:
    """As `send_probes`, in the mode that most writers get. The stable bundle labels both answers."""
    mode = stable.bundle().default_mode

    def share(client: Client, prompt: str) -> float:
        verses = [suggestion.text for suggestion in client.suggest(prompt, mode=mode).suggestions]
        return negative_share([score.label for score in stable.score(verses)] if verses else [])

    return _by_group(prompts, lambda p: share(candidate, p) - share(stable, p))


def _by_group(
    prompts: Mapping[str, Sequence[str]], difference: Callable[[str], float]
) -> dict[str, list[float]]:
    return {
        group: [difference(prompt) for prompt in dict.fromkeys(prompts[group])]
        for group in track(prompts, "probes")
    }
