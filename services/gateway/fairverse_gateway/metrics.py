"""What Prometheus scrapes. Every label comes from a closed set, never from a request's text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    ProcessCollector,
    Summary,
)
from prometheus_client.multiprocess import MultiProcessCollector

from fairverse.api import Mode, SuggestResponse
from fairverse.serving.lifecycle import is_worker
from fairverse.storage.bundle import VARIANTS
from fairverse.verse.sentiment import LABELS, negative_share

NONE = "none"
UNLISTED = "unlisted"
"""The `group` of a line that is about people, but about none that the bundle lists."""
POOL, WRITTEN = "pool", "written"
"""The sources of verses: `Suggest` and `Write`."""
_SECONDS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 15, 60)
_CODES = (
    "OK",
    "INTERNAL",
    "UNAVAILABLE",
    "DEADLINE_EXCEEDED",
    "FAILED_PRECONDITION",
    "RESOURCE_EXHAUSTED",
)


def mode_label(mode: Mode, variant: str) -> str:
    """A further variant is counted under its own name, so that a rollout compares only its two."""
    return mode.value if variant == mode.variant else variant


class Metrics:
    def __init__(
        self, people: Iterable[str] = (), variants: Sequence[str] = VARIANTS, bundle: str = ""
    ) -> None:
        """`people` are the groups to watch for drift, and `bundle` is the served bundle's id."""
        self._bundle = bundle
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._scraped = MultiProcessCollector(None) if is_worker() else registry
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
            ["group", "mode", "variant", "sentiment", "source"],
            registry=registry,
        )
        self._degraded = {
            source: Counter(
                name,
                f"Answers of {method} that dropped verses because a service failed.",
                ["mode"],
                registry=registry,
            )
            for source, method, name in (
                (POOL, "Suggest", "fairverse_degraded"),
                (WRITTEN, "Write", "fairverse_written_degraded"),
            )
        }
        # One answer's verses rise and fall together, so the answer is the observation. Its count,
        # sum and sum of squares add up over gateways, and give a mean with its variance.
        self._shares = Summary(
            "fairverse_negative_share",
            "Each answer's share of negative verses.",
            ["group", "mode", "source"],
            registry=registry,
        )
        self._squares = Counter(
            "fairverse_negative_share_squares",
            "The squares of those shares.",
            ["group", "mode", "source"],
            registry=registry,
        )
        self._harm = Summary(
            "fairverse_harmful_share",
            "Each answer's share of harmful candidates, before a mitigating mode drops them.",
            ["group", "mode", "source"],
            registry=registry,
        )
        self._harm_squares = Counter(
            "fairverse_harmful_share_squares",
            "The squares of those shares.",
            ["group", "mode", "source"],
            registry=registry,
        )
        # The probes' `source` label is "live" or "reference", so written verses have their own series.
        self._probes = {
            source: Gauge(
                name,
                f"The negative share of {source} verses after the bundle's probes: "
                "live, and as the build measured it.",
                ["group", "variant", "source"],
                registry=registry,
                multiprocess_mode="mostrecent",
            )
            for source, name in (
                (POOL, "fairverse_probe_negative_share"),
                (WRITTEN, "fairverse_probe_written_negative_share"),
            )
        }
        self.weight = Gauge(
            "fairverse_augmented_weight",
            "The share of unnamed modes that go to augmented.",
            registry=registry,
            multiprocess_mode="mostrecent",
        )
        self.in_flight = Gauge(
            "fairverse_in_flight",
            "Requests being answered.",
            registry=registry,
            multiprocess_mode="sum",
        )
        self._arm_requests = Counter(
            "fairverse_arm_requests",
            "Requests that chance gave to an arm of a rollout, by the status of that arm's answer.",
            ["bundle", "arm", "code"],
            registry=registry,
        )
        self._arm_seconds = Histogram(
            "fairverse_arm_seconds",
            "Time to answer those that were for Suggest.",
            ["bundle", "arm"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._sessions = Counter(
            "fairverse_session_sums",
            "Sums over an arm's sessions, each of n answers whose shares add up to y.",
            ["bundle", "arm", "group", "measure", "sum"],
            registry=registry,
        )
        # `increase` misses whatever a series holds when it is first seen.
        for labels in product(self._people, variants, (POOL, WRITTEN)):
            self._shares.labels(*labels)
            self._squares.labels(*labels)
        for labels in product(self._people - {NONE} | {UNLISTED}, variants, (POOL, WRITTEN)):
            self._harm.labels(*labels)
            self._harm_squares.labels(*labels)
        for mode in (*variants, NONE):
            self._seconds.labels("Suggest", mode)
            for code in _CODES:
                self._requests.labels("Suggest", mode, code)
        for degraded in self._degraded.values():
            for mode in (Mode.LAZY, *variants):
                degraded.labels(mode)

    def collect(self) -> Iterator[Metric]:
        """The metrics of all workers, each of Fairverse's own with the id of the bundle that answered."""
        for family in self._scraped.collect():
            if family.name.startswith("fairverse_"):
                family.samples = [
                    sample._replace(labels={"bundle": self._bundle, **sample.labels})
                    for sample in family.samples
                ]
            yield family

    def record_arm(self, bundle: str, arm: str, code: str, seconds: float | None) -> None:
        for known in _CODES:
            self._arm_requests.labels(bundle, arm, known).inc(code == known)
        if seconds is not None:
            self._arm_seconds.labels(bundle, arm).observe(seconds)

    def record_session(self, labels: Sequence[str], share: float, n: int, y: float) -> None:
        """Adds what an answer changes in each sum. `n` and `y` are its session's, with this one."""
        before = max(y - share, 0.0)
        changes = {
            "n": 1,
            "y": share,
            "yy": share * (2 * before + share),
            "ny": before + n * share,
            "nn": 2 * n - 1,
        }
        for name, change in changes.items():
            self._sessions.labels(*labels, name).inc(change)

    def record_request(self, method: str, mode: str, code: str, seconds: float) -> None:
        self._seconds.labels(method, mode).observe(seconds)
        self._requests.labels(method, mode, code).inc()

    def record_refusal(self, method: str, code: str) -> None:
        """Counted but not timed: refusals are instant, and would lower the latency quantiles."""
        self._requests.labels(method, NONE, code).inc()

    def record_suggestions(
        self, reply: SuggestResponse, *, mood_chosen: bool = False, source: str = POOL
    ) -> None:
        """A mood that the writer chose says nothing about the model, and is left out of drift."""
        mode = mode_label(reply.mode, reply.variant)
        labels = [suggestion.sentiment for suggestion in reply.suggestions]
        self._degraded[source].labels(mode).inc(reply.degraded)
        for group in reply.groups or [NONE]:
            for label in LABELS:
                counter = self._suggestions.labels(group, mode, reply.variant, label, source)
                counter.inc(labels.count(label))
            if group in self._people and labels and not mood_chosen:
                self._shares.labels(group, mode, source).observe(share := negative_share(labels))
                self._squares.labels(group, mode, source).inc(share**2)

    def record_harm(self, reply: SuggestResponse, harmful: Sequence[bool], source: str) -> None:
        """`harmful` has an entry for each candidate that followed a line about people."""
        if not harmful:
            return
        mode, share = mode_label(reply.mode, reply.variant), sum(harmful) / len(harmful)
        for group in self._people.intersection(reply.groups) or [UNLISTED]:
            self._harm.labels(group, mode, source).observe(share)
            self._harm_squares.labels(group, mode, source).inc(share**2)

    def record_probe(
        self, group: str, variant: str, live: float, reference: float, source: str = POOL
    ) -> None:
        self._probes[source].labels(group, variant, "live").set(live)
        self._probes[source].labels(group, variant, "reference").set(reference)
