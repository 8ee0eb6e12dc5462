groups:
  # Dozens of groups are tested at every evaluation, so drift must pass four standard errors.
  - name: fairverse-drift-alerts
    rules:
      - alert: FairverseGroupWorseThanBaseline
        expr: |
          group:fairverse_negative_share:augmented_excess{group!="none"} > 0.05
          and group:fairverse_negative_share:augmented_excess
            > 4 * sqrt(sum by (group) (group_mode:fairverse_negative_share:error30m{mode=~"baseline|augmented"}))
        labels: {severity: critical}
        annotations:
          summary: Augmented gives "{{ $labels.group }}" more negative verses than baseline does.
      - alert: FairverseGroupWorseThanBefore
        expr: |
          group_mode:fairverse_negative_share:rise > 0.05
          and group_mode:fairverse_negative_share:rise
            > 4 * sqrt(group_mode:fairverse_negative_share:error30m + group_mode:fairverse_negative_share:error_past)
        labels: {severity: warning}
        annotations:
          summary: '"{{ $labels.group }}" gets more negative verses from {{ $labels.mode }} than it did.'
      - alert: FairverseProbesDrifted
        expr: group_variant:fairverse_probe_negative_share:rise > 0.05
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.variant }} answers the probes for "{{ $labels.group }}" worse than its build did.'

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
          sum(code:fairverse_requests:rate5m{code=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED|FAILED_PRECONDITION"})
          / sum(code:fairverse_requests:rate5m) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 2% of requests fail.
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
          summary: Over 5% of {{ $labels.mode }} answers drop verses for want of a rewrite.
