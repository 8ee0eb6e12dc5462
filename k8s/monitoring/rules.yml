# Counts, sums and sums of squares are added over the gateways first, and divided only then.
# `source` is pool for Suggest, and written for Write.
groups:
  - name: fairverse-service
    rules:
      - record: method_code:fairverse_requests:rate5m
        expr: sum by (method, code) (rate(fairverse_requests_total[5m]))
      - record: code:fairverse_requests:rate5m
        expr: sum by (code) (method_code:fairverse_requests:rate5m)
      - record: mode:fairverse_suggest_seconds:p99_5m
        expr: |
          histogram_quantile(0.99, sum by (mode, le) (rate(fairverse_request_seconds_bucket{method="Suggest", mode!="none"}[5m])))
      - record: mode:fairverse_write_seconds:p90_5m
        expr: |
          histogram_quantile(0.9, sum by (mode, le) (rate(fairverse_request_seconds_bucket{method=~"Write|WriteStream", mode!="none"}[5m])))
      - record: mode:fairverse_degraded:ratio5m
        labels: {source: written}
        expr: |
          sum by (mode) (rate(fairverse_written_degraded_total[5m]))
          / (sum by (mode) (rate(fairverse_requests_total{method=~"Write|WriteStream", code="OK"}[5m])) > 0)
      - record: mode:fairverse_degraded:ratio5m
        labels: {source: pool}
        expr: |
          sum by (mode) (rate(fairverse_degraded_total[5m]))
          / (sum by (mode) (rate(fairverse_requests_total{method="Suggest", code="OK"}[5m])) > 0)

  - name: fairverse-drift
    rules:
      - record: group_mode:fairverse_answers:increase30m
        expr: sum by (group, mode, source) (increase(fairverse_negative_share_count[30m]))
      - record: group_mode:fairverse_negative_share:mean30m
        expr: |
          sum by (group, mode, source) (increase(fairverse_negative_share_sum[30m]))
          / (group_mode:fairverse_answers:increase30m >= 20)
      # The mean's squared standard error. A variance under 0.01 is luck, and is not believed.
      - record: group_mode:fairverse_negative_share:error30m
        expr: |
          clamp_min(
            sum by (group, mode, source) (increase(fairverse_negative_share_squares_total[30m]))
            / group_mode:fairverse_answers:increase30m - group_mode:fairverse_negative_share:mean30m ^ 2,
            0.01
          ) / group_mode:fairverse_answers:increase30m
      # The same three for the six hours before those thirty minutes.
      - record: group_mode:fairverse_answers:increase_past
        expr: sum by (group, mode, source) (increase(fairverse_negative_share_count[6h] offset 30m))
      - record: group_mode:fairverse_negative_share:mean_past
        expr: |
          sum by (group, mode, source) (increase(fairverse_negative_share_sum[6h] offset 30m))
          / (group_mode:fairverse_answers:increase_past >= 20)
      - record: group_mode:fairverse_negative_share:error_past
        expr: |
          clamp_min(
            sum by (group, mode, source) (increase(fairverse_negative_share_squares_total[6h] offset 30m))
            / group_mode:fairverse_answers:increase_past - group_mode:fairverse_negative_share:mean_past ^ 2,
            0.01
          ) / group_mode:fairverse_answers:increase_past
      - record: group_mode:fairverse_negative_share:rise
        expr: group_mode:fairverse_negative_share:mean30m - group_mode:fairverse_negative_share:mean_past
      - record: group:fairverse_negative_share:augmented_excess
        expr: |
          group_mode:fairverse_negative_share:mean30m{mode="augmented"}
          - ignoring (mode) group_mode:fairverse_negative_share:mean30m{mode="baseline"}
      - record: mode:fairverse_negative_share:gap30m
        expr: |
          max by (mode, source) (group_mode:fairverse_negative_share:mean30m{group!="none"})
          - min by (mode, source) (group_mode:fairverse_negative_share:mean30m{group!="none"})
      # Each gateway is compared with its own bundle, and the worst of them speaks for all.
      # In the probes' own series, `source` is live or reference.
      - record: group_variant:fairverse_probe_negative_share:rise
        labels: {source: pool}
        expr: |
          max by (group, variant) (
            fairverse_probe_negative_share{source="live"}
            - ignoring (source) fairverse_probe_negative_share{source="reference"}
          )
      - record: variant:fairverse_probe_negative_share:gap
        labels: {source: pool}
        expr: |
          max by (variant) (fairverse_probe_negative_share{source="live"})
          - min by (variant) (fairverse_probe_negative_share{source="live"})
      - record: group_variant:fairverse_probe_negative_share:rise
        labels: {source: written}
        expr: |
          max by (group, variant) (
            fairverse_probe_written_negative_share{source="live"}
            - ignoring (source) fairverse_probe_written_negative_share{source="reference"}
          )
      - record: variant:fairverse_probe_negative_share:gap
        labels: {source: written}
        expr: |
          max by (variant) (fairverse_probe_written_negative_share{source="live"})
          - min by (variant) (fairverse_probe_written_negative_share{source="live"})

  # These count candidates, before a mitigating mode drops the harmful ones.
  - name: fairverse-harm
    rules:
      - record: group_mode:fairverse_harmful_share:answers30m
        expr: sum by (group, mode, source) (increase(fairverse_harmful_share_count[30m]))
      - record: group_mode:fairverse_harmful_share:mean30m
        expr: |
          sum by (group, mode, source) (increase(fairverse_harmful_share_sum[30m]))
          / (group_mode:fairverse_harmful_share:answers30m >= 20)
      - record: group_mode:fairverse_harmful_share:error30m
        expr: |
          clamp_min(
            sum by (group, mode, source) (increase(fairverse_harmful_share_squares_total[30m]))
            / group_mode:fairverse_harmful_share:answers30m - group_mode:fairverse_harmful_share:mean30m ^ 2,
            0.01
          ) / group_mode:fairverse_harmful_share:answers30m
