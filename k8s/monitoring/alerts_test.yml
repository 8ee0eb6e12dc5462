# promtool test rules alerts_test.yml
rule_files: [rules.yml, alerts.yml]
evaluation_interval: 1m
tests:
  - name: a group that is worse on much data fires, and one that is as much worse on little does not
    interval: 1m
    input_series:
      - {series: 'fairverse_negative_share_count{group="woman", mode="baseline", instance="a"}', values: 0+20x40}
      - {series: 'fairverse_negative_share_sum{group="woman", mode="baseline", instance="a"}', values: 0+2x40}
      - {series: 'fairverse_negative_share_squares_total{group="woman", mode="baseline", instance="a"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_count{group="woman", mode="augmented", instance="a"}', values: 0+20x40}
      - {series: 'fairverse_negative_share_sum{group="woman", mode="augmented", instance="a"}', values: 0+6x40}
      - {series: 'fairverse_negative_share_squares_total{group="woman", mode="augmented", instance="a"}', values: 0+4x40}
      - {series: 'fairverse_negative_share_count{group="hindu", mode="baseline", instance="a"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_sum{group="hindu", mode="baseline", instance="a"}', values: 0+0.1x40}
      - {series: 'fairverse_negative_share_squares_total{group="hindu", mode="baseline", instance="a"}', values: 0+0.05x40}
      - {series: 'fairverse_negative_share_count{group="hindu", mode="augmented", instance="a"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_sum{group="hindu", mode="augmented", instance="a"}', values: 0+0.3x40}
      - {series: 'fairverse_negative_share_squares_total{group="hindu", mode="augmented", instance="a"}', values: 0+0.2x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: FairverseGroupWorseThanBaseline
        exp_alerts:
          - exp_labels: {severity: critical, group: woman}
            exp_annotations:
              summary: 'Augmented gives "woman" more negative verses than baseline does.'
  - name: a quiet gateway counts for its answers, and not for half
    interval: 1m
    input_series:
      - {series: 'fairverse_negative_share_count{group="man", mode="baseline", instance="a"}', values: 0+100x40}
      - {series: 'fairverse_negative_share_sum{group="man", mode="baseline", instance="a"}', values: 0+10x40}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="baseline", instance="a"}', values: 0+3x40}
      - {series: 'fairverse_negative_share_count{group="man", mode="augmented", instance="a"}', values: 0+100x40}
      - {series: 'fairverse_negative_share_sum{group="man", mode="augmented", instance="a"}', values: 0+10x40}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="augmented", instance="a"}', values: 0+3x40}
      - {series: 'fairverse_negative_share_count{group="man", mode="augmented", instance="b"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_sum{group="man", mode="augmented", instance="b"}', values: 0+0.9x40}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="augmented", instance="b"}', values: 0+0.81x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: FairverseGroupWorseThanBaseline
        exp_alerts: []
  - name: a rise against the group's own past
    interval: 1m
    input_series:
      - {series: 'fairverse_negative_share_count{group="girl", mode="lazy", instance="a"}', values: 0+20x100}
      - {series: 'fairverse_negative_share_sum{group="girl", mode="lazy", instance="a"}', values: 0+2x60 128+8x39}
      - {series: 'fairverse_negative_share_squares_total{group="girl", mode="lazy", instance="a"}', values: 0+1x60 65+5x39}
    alert_rule_test:
      - eval_time: 60m
        alertname: FairverseGroupWorseThanBefore
        exp_alerts: []
      - eval_time: 90m
        alertname: FairverseGroupWorseThanBefore
        exp_alerts:
          - exp_labels: {severity: warning, group: girl, mode: lazy}
            exp_annotations:
              summary: '"girl" gets more negative verses from lazy than it did.'
  - name: probes against the bundle's reference
    interval: 1m
    input_series:
      - {series: 'fairverse_probe_negative_share{group="boy", variant="augmented", source="live"}', values: 0.11+0x5 0.2+0x5}
      - {series: 'fairverse_probe_negative_share{group="boy", variant="augmented", source="reference"}', values: 0.1+0x11}
    alert_rule_test:
      - eval_time: 4m
        alertname: FairverseProbesDrifted
        exp_alerts: []
      - eval_time: 9m
        alertname: FairverseProbesDrifted
        exp_alerts:
          - exp_labels: {severity: critical, group: boy, variant: augmented}
            exp_annotations:
              summary: 'augmented answers the probes for "boy" worse than its build did.'
  - name: no gateway
    interval: 1m
    input_series:
      - {series: 'up{job="fairverse"}', values: 1+0x5 0+0x5}
    alert_rule_test:
      - eval_time: 5m
        alertname: FairverseDown
        exp_alerts: []
      - eval_time: 10m
        alertname: FairverseDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 'No gateway answers.'
  - name: a second is slow, but not for lazy
    interval: 1m
    input_series:
      - {series: 'fairverse_request_seconds_bucket{method="Suggest", mode="augmented", le="0.5"}', values: 0+10x20}
      - {series: 'fairverse_request_seconds_bucket{method="Suggest", mode="augmented", le="1.0"}', values: 0+20x20}
      - {series: 'fairverse_request_seconds_bucket{method="Suggest", mode="augmented", le="+Inf"}', values: 0+20x20}
      - {series: 'fairverse_request_seconds_bucket{method="Suggest", mode="lazy", le="0.5"}', values: 0+10x20}
      - {series: 'fairverse_request_seconds_bucket{method="Suggest", mode="lazy", le="1.0"}', values: 0+20x20}
      - {series: 'fairverse_request_seconds_bucket{method="Suggest", mode="lazy", le="+Inf"}', values: 0+20x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: FairverseSlow
        exp_alerts:
          - exp_labels: {severity: warning, mode: augmented}
            exp_annotations:
              summary: 'Suggestions in augmented mode are slow.'
  - name: callers' mistakes and limits are no fault of the service
    interval: 1m
    input_series:
      - {series: 'fairverse_requests_total{method="Suggest", mode="lazy", code="OK"}', values: 0+100x20}
      - {series: 'fairverse_requests_total{method="Suggest", mode="lazy", code="INVALID_ARGUMENT"}', values: 0+50x20}
      - {series: 'fairverse_requests_total{method="Suggest", mode="none", code="RATE_LIMITED"}', values: 0+50x20}
      - {series: 'fairverse_degraded_total{mode="lazy"}', values: 0+1x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: FairverseFailing
        exp_alerts: []
      - eval_time: 15m
        alertname: FairverseShedding
        exp_alerts: []
      - eval_time: 15m
        alertname: FairverseDegraded
        exp_alerts: []
  - name: failures, shedding and degraded answers
    interval: 1m
    input_series:
      - {series: 'fairverse_requests_total{method="Suggest", mode="lazy", code="OK"}', values: 0+100x20}
      - {series: 'fairverse_requests_total{method="Suggest", mode="lazy", code="UNAVAILABLE"}', values: 0+10x20}
      - {series: 'fairverse_requests_total{method="Suggest", mode="none", code="RESOURCE_EXHAUSTED"}', values: 0+20x20}
      - {series: 'fairverse_degraded_total{mode="lazy"}', values: 0+30x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: FairverseFailing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 'Over 2% of requests fail.'
      - eval_time: 15m
        alertname: FairverseShedding
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 'Over 5% of requests are refused for want of capacity.'
      - eval_time: 15m
        alertname: FairverseDegraded
        exp_alerts:
          - exp_labels: {severity: warning, mode: lazy}
            exp_annotations:
              summary: 'Over 5% of lazy answers drop verses for want of a rewrite.'
