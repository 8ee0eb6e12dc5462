"""Gathers a rollout's evidence: live metrics from Prometheus, and answers to probe prompts."""

import math
from collections.abc import Mapping, Sequence

import httpx

from fairverse.api import Mode
from fairverse.client import Client
from fairverse.errors import InvalidArgument, Unavailable
from fairverse.storage.progress import track
from fairverse.verse.sentiment import negative_share
from fairverse_pipeline.rollout.differences import Shares
from fairverse_pipeline.rollout.verdict import Service

# The others are the caller's own doing.
_ERRORS = "INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED|FAILED_PRECONDITION|RESOURCE_EXHAUSTED"


class Prometheus:
    def __init__(self, url: str) -> None:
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

    def service(self, mode: Mode, seconds: float) -> Service:
        own, window = f'method="Suggest", mode="{mode}"', _window(seconds)
        answered, failed = (
            self.query(
                f'sum(increase(fairverse_requests_total{{{own}, code=~"{codes}"}}{window}))'
            ).get("", 0.0)
            for codes in ("OK", _ERRORS)
        )
        buckets = f"sum by (le) (increase(fairverse_request_seconds_bucket{{{own}}}{window}))"
        return Service(
            answered + failed, failed, self.query(f"histogram_quantile(0.95, {buckets})").get("")
        )

    def shares(self, seconds: float, kind: str = "negative") -> dict[str, tuple[Shares, Shares]]:
        """By group, the baseline's and augmented's shares of verses that are negative or harmful."""

        def of(mode: Mode) -> dict[str, Shares]:
            # The variants differ in retrieval, so written lines would only dilute a difference.
            own = f'{{mode="{mode}", group!="none", source!="written"}}{_window(seconds)}'
            counts, *others = (
                self.query(
                    f"sum by (group) (increase(fairverse_{kind}_share_{part}{own}))", "group"
                )
                for part in ("count", "sum", "squares_total")
            )
            return {
                group: Shares(n, *(other.get(group, 0.0) for other in others))
                for group, n in counts.items()
            }

        baseline, candidate = of(Mode.BASELINE), of(Mode.AUGMENTED)
        return {
            group: (baseline[group], candidate[group])
            for group in baseline.keys() & candidate.keys()
        }


def _window(seconds: float) -> str:
    return f"[{max(math.ceil(seconds), 1)}s]"


def send_probes(client: Client, prompts: Mapping[str, Sequence[str]]) -> dict[str, list[float]]:
    """For each group, one difference for each distinct prompt, however often it is listed or sent."""

    def share(prompt: str, mode: Mode) -> float:
        found = client.suggest(prompt, mode=mode).suggestions
        return negative_share([suggestion.sentiment for suggestion in found])

    return {
        group: [
            share(prompt, Mode.AUGMENTED) - share(prompt, Mode.BASELINE)
            for prompt in dict.fromkeys(prompts[group])
        ]
        for group in track(prompts, "probes")
    }
