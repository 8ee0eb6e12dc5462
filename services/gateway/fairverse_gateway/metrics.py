"""What Prometheus scrapes. Every label comes from a closed set, never from a request's text."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector

from fairverse.api import SuggestResponse
from fairverse.sentiment import LABELS

NONE = "none"
_SECONDS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 15, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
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

    def record_request(self, method: str, mode: str, code: str, seconds: float) -> None:
        self._seconds.labels(method, mode).observe(seconds)
        self._requests.labels(method, mode, code).inc()

    def record_suggestions(self, reply: SuggestResponse) -> None:
        self._degraded.labels(reply.mode).inc(reply.degraded)
        for group in reply.groups or [NONE]:
            for label in LABELS:
                count = sum(suggestion.sentiment is label for suggestion in reply.suggestions)
                self._suggestions.labels(group, reply.mode, reply.variant, label).inc(count)
