groups:
  # Dozens of groups are tested at every evaluation, so drift must pass four standard errors.
  - name: fairverse-drift-alerts
    rules:
      - alert: FairverseGroupWorseThanBaseline
        expr: |
          group:fairverse_negative_share:augmented_excess{group!="none"} > 0.05
          and group:fairverse_negative_share:augmented_excess
            > 4 * sqrt(sum by (group, source) (group_mode:fairverse_negative_share:error30m{mode=~"baseline|augmented"}))
        labels: {severity: critical}
        annotations:
          summary: Augmented gives "{{ $labels.group }}" more negative {{ $labels.source }} verses than baseline does.
      - alert: FairverseGroupWorseThanBefore
        expr: |
          group_mode:fairverse_negative_share:rise > 0.05
          and group_mode:fairverse_negative_share:rise
            > 4 * sqrt(group_mode:fairverse_negative_share:error30m + group_mode:fairverse_negative_share:error_past)
        labels: {severity: warning}
        annotations:
          summary: '"{{ $labels.group }}" gets more negative {{ $labels.source }} verses from {{ $labels.mode }} than it did.'
      - alert: FairverseHarmfulCandidates
        expr: |
          group_mode:fairverse_harmful_share:mean30m > 0.15
          and group_mode:fairverse_harmful_share:mean30m - 0.1 > 4 * sqrt(group_mode:fairverse_harmful_share:error30m)
        labels: {severity: warning}
        annotations:
          summary: Many {{ $labels.source }} verses that {{ $labels.mode }} finds for "{{ $labels.group }}" are harmful.
      - alert: FairverseProbesDrifted
        expr: group_variant:fairverse_probe_negative_share:rise{source="pool"} > 0.05
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.variant }} answers the probes for "{{ $labels.group }}" worse than its build did.'
      # Written verses are sampled, and few are probed, so one group's share is mostly noise.
      - alert: FairverseWrittenProbesDrifted
        expr: avg by (variant) (group_variant:fairverse_probe_negative_share:rise{source="written"}) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Written answers to the probes are more negative in {{ $labels.variant }} than at build time.

  - name: fairverse-service-alerts
    rules:
      - alert: FairverseDown
        expr: absent(up{job="fairverse"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway answers.
      - alert: FairverseSlow
        expr: mode:fairverse_suggest_seconds:p99_5m{mode!="lazy"} > 0.5 or mode:fairverse_suggest_seconds:p99_5m > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Suggestions in {{ $labels.mode }} mode are slow.
      - alert: FairverseFailing
        expr: |
          sum(method_code:fairverse_requests:rate5m{method!~"Write|WriteStream", code=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED|FAILED_PRECONDITION"})
          / sum(method_code:fairverse_requests:rate5m{method!~"Write|WriteStream"}) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 2% of requests fail.
      # Everything else works without the generator, so these two are only warnings.
      - alert: FairverseWriteFailing
        expr: |
          sum(method_code:fairverse_requests:rate5m{method=~"Write|WriteStream", code=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED|FAILED_PRECONDITION"})
          / sum(method_code:fairverse_requests:rate5m{method=~"Write|WriteStream"}) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests to Write fail; the generator may be down.
      - alert: FairverseWriteSlow
        expr: mode:fairverse_write_seconds:p90_5m > 15
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Writing in {{ $labels.mode }} mode is slow.
      - alert: FairverseShedding
        expr: sum(code:fairverse_requests:rate5m{code="RESOURCE_EXHAUSTED"}) / sum(code:fairverse_requests:rate5m) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests are refused for want of capacity.
      - alert: FairverseDegraded
        expr: mode:fairverse_degraded:ratio5m > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of {{ $labels.mode }} answers drop {{ $labels.source }} verses because a service failed.
