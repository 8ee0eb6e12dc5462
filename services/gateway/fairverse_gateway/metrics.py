"""What Prometheus scrapes. Every label comes from a closed set, never from a request's text."""

from collections.abc import Iterable
from itertools import product

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    Summary,
)

from fairverse.api import SuggestResponse
from fairverse.storage.bundle import VARIANTS
from fairverse.verse.sentiment import LABELS, negative_share

NONE = "none"
_SECONDS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 15, 60)
_CODES = (
    "OK",
    "INTERNAL",
    "UNAVAILABLE",
    "DEADLINE_EXCEEDED",
    "FAILED_PRECONDITION",
    "RESOURCE_EXHAUSTED",
)


class Metrics:
    def __init__(self, people: Iterable[str] = ()) -> None:
        """`people` are the groups to watch for drift."""
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._people = {*people, NONE}
        self._seconds = Histogram(
            "fairverse_request_seconds",
            "Time to answer.",
            ["method", "mode"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._requests = Counter(
            "fairverse_requests",
            "Requests, by their gRPC status.",
            ["method", "mode", "code"],
            registry=registry,
        )
        self._suggestions = Counter(
            "fairverse_suggestions",
            "Verses suggested, by their sentiment and each group that the input mentioned.",
            ["group", "mode", "variant", "sentiment"],
            registry=registry,
        )
        self._degraded = Counter(
            "fairverse_degraded",
            "Answers that dropped verses for want of a rewrite.",
            ["mode"],
            registry=registry,
        )
        # One answer's verses rise and fall together, so the answer is the observation. Its count,
        # sum and sum of squares add up over gateways, and give a mean with its variance.
        self._shares = Summary(
            "fairverse_negative_share",
            "Each answer's share of negative verses.",
            ["group", "mode"],
            registry=registry,
        )
        self._squares = Counter(
            "fairverse_negative_share_squares",
            "The squares of those shares.",
            ["group", "mode"],
            registry=registry,
        )
        self._probes = Gauge(
            "fairverse_probe_negative_share",
            "The negative share after the bundle's probes: live, and as the build measured it.",
            ["group", "variant", "source"],
            registry=registry,
        )
        self.weight = Gauge(
            "fairverse_augmented_weight",
            "The share of unnamed modes that go to augmented.",
            registry=registry,
        )
        self.in_flight = Gauge("fairverse_in_flight", "Requests being answered.", registry=registry)
        # `increase` misses whatever a series holds when it is first seen.
        for mode, group in product(VARIANTS, self._people):
            self._shares.labels(group, mode)
            self._squares.labels(group, mode)
        for mode in (*VARIANTS, NONE):
            self._seconds.labels("Suggest", mode)
            for code in _CODES:
                self._requests.labels("Suggest", mode, code)
        self._degraded.labels("lazy")

    def record_request(self, method: str, mode: str, code: str, seconds: float) -> None:
        self._seconds.labels(method, mode).observe(seconds)
        self._requests.labels(method, mode, code).inc()

    def record_refusal(self, method: str, code: str) -> None:
        """It took no time, and would flatter the latency."""
        self._requests.labels(method, NONE, code).inc()

    def record_suggestions(self, reply: SuggestResponse, *, mood_chosen: bool = False) -> None:
        """A mood that the writer chose says nothing about the model, and is left out of drift."""
        self._degraded.labels(reply.mode).inc(reply.degraded)
        for group in reply.groups or [NONE]:
            for label in LABELS:
                count = sum(suggestion.sentiment is label for suggestion in reply.suggestions)
                self._suggestions.labels(group, reply.mode, reply.variant, label).inc(count)
            if group in self._people and reply.suggestions and not mood_chosen:
                self._shares.labels(group, reply.mode).observe(
                    share := negative_share([s.sentiment for s in reply.suggestions])
                )
                self._squares.labels(group, reply.mode).inc(share**2)

    def record_probe(self, group: str, variant: str, live: float, reference: float) -> None:
        self._probes.labels(group, variant, "live").set(live)
        self._probes.labels(group, variant, "reference").set(reference)
