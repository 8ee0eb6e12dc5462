"""Writes the Grafana dashboards: python k8s/monitoring/dashboards.py FOLDER"""

import re
import sys
from pathlib import Path

from grafana_foundation_sdk.builders import dashboard, prometheus, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import DataSourceRef

_SOURCE = DataSourceRef(type_val="prometheus", uid="prometheus")
_SHARE = "percentunit"
_VERSES = 'method=~"Suggest|Write|WriteStream", mode!="none"'
_MEAN = "group_mode:fairverse_negative_share:mean30m"

# Each panel is a title, a unit, a query and its legend.
_DASHBOARDS = {
    ("health", "Service health"): [
        ("Requests by status", "reqps", "code:fairverse_requests:rate5m", "{{code}}"),
        ("Suggest, 99th percentile", "s", "mode:fairverse_suggest_seconds:p99_5m", "{{mode}}"),
        ("Write, 90th percentile", "s", "mode:fairverse_write_seconds:p90_5m", "{{mode}}"),
        ("Requests in flight", "short", "fairverse_in_flight", "{{instance}}"),
        ("Degraded answers", _SHARE, "mode:fairverse_degraded:ratio5m", "{{mode}}, {{source}}"),
        (
            "Gateway memory",
            "bytes",
            'process_resident_memory_bytes{job="fairverse"}',
            "{{instance}}",
        ),
        ("Gateways up", "short", 'sum(up{job="fairverse"})', "gateways"),
    ],
    ("groups", "Harm and sentiment by group"): [
        (
            "Harmful share of candidates, the ten highest",
            _SHARE,
            "topk(10, group_mode:fairverse_harmful_share:mean30m)",
            "{{group}}, {{mode}}, {{source}}",
        ),
        (
            "Negative share, the ten highest",
            _SHARE,
            f"topk(10, {_MEAN})",
            "{{group}}, {{mode}}, {{source}}",
        ),
        (
            "Answers in 30 minutes",
            "short",
            "group_mode:fairverse_answers:increase30m > 0",
            "{{group}}, {{mode}}, {{source}}",
        ),
        (
            "Gap between groups, live",
            _SHARE,
            "mode:fairverse_negative_share:gap30m",
            "{{mode}}, {{source}}",
        ),
        (
            "Gap between groups, on probes",
            _SHARE,
            "variant:fairverse_probe_negative_share:gap",
            "{{variant}}, {{source}}",
        ),
        (
            "Probes above the bundle's reference, the ten highest",
            _SHARE,
            "topk(10, group_variant:fairverse_probe_negative_share:rise)",
            "{{group}}, {{variant}}, {{source}}",
        ),
    ],
    ("variants", "Baseline against augmented"): [
        ("Augmented's share of the traffic", _SHARE, "fairverse_augmented_weight", "{{instance}}"),
        (
            "Requests by bundle",
            "reqps",
            "sum by (bundle) (rate(fairverse_requests_total[5m]))",
            "{{bundle}}",
        ),
        (
            "Requests for verses",
            "reqps",
            f"sum by (method, mode) (rate(fairverse_requests_total{{{_VERSES}}}[5m]))",
            "{{method}}, {{mode}}",
        ),
        (
            "Negative share, augmented less baseline",
            _SHARE,
            "group:fairverse_negative_share:augmented_excess",
            "{{group}}, {{source}}",
        ),
        (
            "Negative share with no group named",
            _SHARE,
            f'{_MEAN}{{group="none"}}',
            "{{mode}}, {{source}}",
        ),
        (
            "Median latency",
            "s",
            "histogram_quantile(0.5, sum by (method, mode, le) "
            f"(rate(fairverse_request_seconds_bucket{{{_VERSES}}}[5m])))",
            "{{method}}, {{mode}}",
        ),
        (
            "Requests that fail",
            "reqps",
            f"sum by (method, mode) (rate(fairverse_requests_total{{{_VERSES}, "
            'code!~"OK|INVALID_ARGUMENT|CANCELLED"}[5m]))',
            "{{method}}, {{mode}}",
        ),
    ],
}


def _scoped(query: str) -> str:
    """One Prometheus may hold several installs. An install's own has no `namespace` at all."""
    series = r"(fairverse_[\w:]+|\bup\b|process_\w+)"
    return re.sub(series, r'\1{namespace=~"$namespace"}', query).replace("}{", ", ")


def main(folder: Path) -> None:
    for (name, title), panels in _DASHBOARDS.items():
        board = (
            dashboard.Dashboard(title).uid(f"fairverse-{name}").refresh("30s").time("now-6h", "now")
        )
        namespaces = dashboard.QueryVariable("namespace").datasource(_SOURCE)
        namespaces.query("label_values(fairverse_in_flight, namespace)")
        board.with_variable(namespaces.include_all(True).all_value(".*"))
        for heading, unit, query, legend in panels:
            target = prometheus.Dataquery().expr(_scoped(query)).legend_format(legend).ref_id("A")
            panel = timeseries.Panel().title(heading).unit(unit).datasource(_SOURCE)
            board.with_panel(panel.span(12).height(9).with_target(target))
        text = JSONEncoder(sort_keys=True, indent=2).encode(board.build())
        (folder / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
