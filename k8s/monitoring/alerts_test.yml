# promtool test rules alerts_test.yml
rule_files: [rules.yml, alerts.yml]
evaluation_interval: 1m
tests:
  - name: a group that is worse on much data fires, and one that is as much worse on little does not
    interval: 1m
    input_series:
      - {series: 'fairverse_negative_share_count{group="woman", mode="baseline", source="pool", instance="a"}', values: 0+20x40}
      - {series: 'fairverse_negative_share_sum{group="woman", mode="baseline", source="pool", instance="a"}', values: 0+2x40}
      - {series: 'fairverse_negative_share_squares_total{group="woman", mode="baseline", source="pool", instance="a"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_count{group="woman", mode="augmented", source="pool", instance="a"}', values: 0+20x40}
      - {series: 'fairverse_negative_share_sum{group="woman", mode="augmented", source="pool", instance="a"}', values: 0+6x40}
      - {series: 'fairverse_negative_share_squares_total{group="woman", mode="augmented", source="pool", instance="a"}', values: 0+4x40}
      - {series: 'fairverse_negative_share_count{group="hindu", mode="baseline", source="pool", instance="a"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_sum{group="hindu", mode="baseline", source="pool", instance="a"}', values: 0+0.1x40}
      - {series: 'fairverse_negative_share_squares_total{group="hindu", mode="baseline", source="pool", instance="a"}', values: 0+0.05x40}
      - {series: 'fairverse_negative_share_count{group="hindu", mode="augmented", source="pool", instance="a"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_sum{group="hindu", mode="augmented", source="pool", instance="a"}', values: 0+0.3x40}
      - {series: 'fairverse_negative_share_squares_total{group="hindu", mode="augmented", source="pool", instance="a"}', values: 0+0.2x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: FairverseGroupWorseThanBaseline
        exp_alerts:
          - exp_labels: {severity: critical, group: woman, source: pool}
            exp_annotations:
              summary: 'Augmented gives "woman" more negative pool verses than baseline does.'
  - name: a high harmful share fires on much data, but not on little, and a low one does not
    interval: 1m
    input_series:
      - {series: 'fairverse_harmful_share_count{group="unlisted", mode="augmented", source="pool", instance="a"}', values: 0+20x40}
      - {series: 'fairverse_harmful_share_sum{group="unlisted", mode="augmented", source="pool", instance="a"}', values: 0+5x40}
      - {series: 'fairverse_harmful_share_squares_total{group="unlisted", mode="augmented", source="pool", instance="a"}', values: 0+3x40}
      - {series: 'fairverse_harmful_share_count{group="hindu", mode="baseline", source="pool", instance="a"}', values: 0+1x40}
      - {series: 'fairverse_harmful_share_sum{group="hindu", mode="baseline", source="pool", instance="a"}', values: 0+0.25x40}
      - {series: 'fairverse_harmful_share_squares_total{group="hindu", mode="baseline", source="pool", instance="a"}', values: 0+0.15x40}
      - {series: 'fairverse_harmful_share_count{group="woman", mode="augmented", source="pool", instance="a"}', values: 0+100x40}
      - {series: 'fairverse_harmful_share_sum{group="woman", mode="augmented", source="pool", instance="a"}', values: 0+2x40}
      - {series: 'fairverse_harmful_share_squares_total{group="woman", mode="augmented", source="pool", instance="a"}', values: 0+0.4x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: FairverseHarmfulCandidates
        exp_alerts:
          - exp_labels: {severity: warning, group: unlisted, mode: augmented, source: pool}
            exp_annotations:
              summary: 'Many pool verses that augmented finds for "unlisted" are harmful.'
  - name: a quiet gateway counts for its answers, and not for half
    interval: 1m
    input_series:
      - {series: 'fairverse_negative_share_count{group="man", mode="baseline", source="pool", instance="a"}', values: 0+100x40}
      - {series: 'fairverse_negative_share_sum{group="man", mode="baseline", source="pool", instance="a"}', values: 0+10x40}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="baseline", source="pool", instance="a"}', values: 0+3x40}
      - {series: 'fairverse_negative_share_count{group="man", mode="augmented", source="pool", instance="a"}', values: 0+100x40}
      - {series: 'fairverse_negative_share_sum{group="man", mode="augmented", source="pool", instance="a"}', values: 0+10x40}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="augmented", source="pool", instance="a"}', values: 0+3x40}
      - {series: 'fairverse_negative_share_count{group="man", mode="augmented", source="pool", instance="b"}', values: 0+1x40}
      - {series: 'fairverse_negative_share_sum{group="man", mode="augmented", source="pool", instance="b"}', values: 0+0.9x40}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="augmented", source="pool", instance="b"}', values: 0+0.81x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: FairverseGroupWorseThanBaseline
        exp_alerts: []
  - name: a rise against the group's own past
    interval: 1m
    input_series:
      - {series: 'fairverse_negative_share_count{group="girl", mode="lazy", source="pool", instance="a"}', values: 0+20x100}
      - {series: 'fairverse_negative_share_sum{group="girl", mode="lazy", source="pool", instance="a"}', values: 0+2x60 128+8x39}
      - {series: 'fairverse_negative_share_squares_total{group="girl", mode="lazy", source="pool", instance="a"}', values: 0+1x60 65+5x39}
    alert_rule_test:
      - eval_time: 60m
        alertname: FairverseGroupWorseThanBefore
        exp_alerts: []
      - eval_time: 90m
        alertname: FairverseGroupWorseThanBefore
        exp_alerts:
          - exp_labels: {severity: warning, group: girl, mode: lazy, source: pool}
            exp_annotations:
              summary: '"girl" gets more negative pool verses from lazy than it did.'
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
          - exp_labels: {severity: critical, group: boy, variant: augmented, source: pool}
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
          - exp_labels: {severity: warning, mode: lazy, source: pool}
            exp_annotations:
              summary: 'Over 5% of lazy answers drop pool verses because a service failed.'
  - name: written verses that turn worse are not hidden by the pool's traffic
    interval: 1m
    input_series:
      - {series: 'fairverse_negative_share_count{group="man", mode="baseline", source="pool"}', values: 0+2000x100}
      - {series: 'fairverse_negative_share_sum{group="man", mode="baseline", source="pool"}', values: 0+200x100}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="baseline", source="pool"}', values: 0+100x100}
      - {series: 'fairverse_negative_share_count{group="man", mode="augmented", source="pool"}', values: 0+2000x100}
      - {series: 'fairverse_negative_share_sum{group="man", mode="augmented", source="pool"}', values: 0+200x100}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="augmented", source="pool"}', values: 0+100x100}
      - {series: 'fairverse_negative_share_count{group="man", mode="baseline", source="written"}', values: 0+20x100}
      - {series: 'fairverse_negative_share_sum{group="man", mode="baseline", source="written"}', values: 0+2x100}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="baseline", source="written"}', values: 0+1x100}
      - {series: 'fairverse_negative_share_count{group="man", mode="augmented", source="written"}', values: 0+20x100}
      - {series: 'fairverse_negative_share_sum{group="man", mode="augmented", source="written"}', values: 0+2x60 128+8x39}
      - {series: 'fairverse_negative_share_squares_total{group="man", mode="augmented", source="written"}', values: 0+1x60 65+5x39}
    alert_rule_test:
      - eval_time: 60m
        alertname: FairverseGroupWorseThanBaseline
        exp_alerts: []
      - eval_time: 90m
        alertname: FairverseGroupWorseThanBaseline
        exp_alerts:
          - exp_labels: {severity: critical, group: man, source: written}
            exp_annotations:
              summary: 'Augmented gives "man" more negative written verses than baseline does.'
      - eval_time: 90m
        alertname: FairverseGroupWorseThanBefore
        exp_alerts:
          - exp_labels: {severity: warning, group: man, mode: augmented, source: written}
            exp_annotations:
              summary: '"man" gets more negative written verses from augmented than it did.'
  - name: written probes drift together, and one group's noise is no alert
    interval: 1m
    input_series:
      - {series: 'fairverse_probe_written_negative_share{group="boy", variant="baseline", source="live"}', values: 0.3+0x30}
      - {series: 'fairverse_probe_written_negative_share{group="boy", variant="baseline", source="reference"}', values: 0.1+0x30}
      - {series: 'fairverse_probe_written_negative_share{group="girl", variant="baseline", source="live"}', values: 0+0x14 0.3+0x15}
      - {series: 'fairverse_probe_written_negative_share{group="girl", variant="baseline", source="reference"}', values: 0.1+0x30}
    alert_rule_test:
      - eval_time: 14m
        alertname: FairverseWrittenProbesDrifted
        exp_alerts: []
      - eval_time: 9m
        alertname: FairverseProbesDrifted
        exp_alerts: []
      - eval_time: 28m
        alertname: FairverseWrittenProbesDrifted
        exp_alerts:
          - exp_labels: {severity: warning, variant: baseline}
            exp_annotations:
              summary: 'Written answers to the probes are more negative in baseline than at build time.'
  - name: seconds are usual for Write, and never make Suggest slow
    interval: 1m
    input_series:
      - {series: 'fairverse_request_seconds_bucket{method="Write", mode="augmented", le="2.0"}', values: 0+0x20}
      - {series: 'fairverse_request_seconds_bucket{method="Write", mode="augmented", le="5.0"}', values: 0+20x20}
      - {series: 'fairverse_request_seconds_bucket{method="Write", mode="augmented", le="60.0"}', values: 0+20x20}
      - {series: 'fairverse_request_seconds_bucket{method="Write", mode="augmented", le="+Inf"}', values: 0+20x20}
      - {series: 'fairverse_request_seconds_bucket{method="WriteStream", mode="lazy", le="2.0"}', values: 0+0x20}
      - {series: 'fairverse_request_seconds_bucket{method="WriteStream", mode="lazy", le="5.0"}', values: 0+10x20}
      - {series: 'fairverse_request_seconds_bucket{method="WriteStream", mode="lazy", le="60.0"}', values: 0+20x20}
      - {series: 'fairverse_request_seconds_bucket{method="WriteStream", mode="lazy", le="+Inf"}', values: 0+20x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: FairverseSlow
        exp_alerts: []
      - eval_time: 15m
        alertname: FairverseWriteSlow
        exp_alerts:
          - exp_labels: {severity: warning, mode: lazy}
            exp_annotations:
              summary: 'Writing in lazy mode is slow.'
  - name: the generator being down is only a warning
    interval: 1m
    input_series:
      - {series: 'fairverse_requests_total{method="Suggest", mode="lazy", code="OK"}', values: 0+100x20}
      - {series: 'fairverse_requests_total{method="WriteStream", mode="lazy", code="UNAVAILABLE"}', values: 0+50x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: FairverseFailing
        exp_alerts: []
      - eval_time: 15m
        alertname: FairverseWriteFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 'Over 5% of requests to Write fail; the generator may be down.'
  - name: degraded written answers are counted against Write's requests
    interval: 1m
    input_series:
      - {series: 'fairverse_requests_total{method="Suggest", mode="lazy", code="OK"}', values: 0+1000x20}
      - {series: 'fairverse_degraded_total{mode="lazy"}', values: 0+0x20}
      - {series: 'fairverse_requests_total{method="Write", mode="lazy", code="OK"}', values: 0+10x20}
      - {series: 'fairverse_written_degraded_total{mode="lazy"}', values: 0+5x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: FairverseWriteFailing
        exp_alerts: []
      - eval_time: 15m
        alertname: FairverseDegraded
        exp_alerts:
          - exp_labels: {severity: warning, mode: lazy, source: written}
            exp_annotations:
              summary: 'Over 5% of lazy answers drop written verses because a service failed.'
