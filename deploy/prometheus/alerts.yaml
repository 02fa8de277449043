# docs/operators/deploy.md says what to do about each alert. To test: promtool test rules alerts-test.yaml
groups:
  - name: rungs
    rules:
      - alert: RungsDown
        expr: absent(up{job="rungs"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of rungs answers.

      # increase() misses a failure before a replica's first scrape, so the second half finds series
      # that are new and above 0. It looks back a day, so that failed scrapes make none look new.
      - alert: RungsFailing
        expr: |
          count by (job, code) (
            increase(rungs_calls_total{code=~"Internal|DataLoss"}[10m]) > 0
            or rungs_calls_total{code=~"Internal|DataLoss"} > 0
            unless last_over_time(rungs_calls_total{code=~"Internal|DataLoss"}[1d] offset 10m)
          )
        labels: { severity: critical }
        annotations:
          summary: Calls have ended with {{ $labels.code }}.

      - record: job_code:rungs_calls:share5m
        expr: |
          sum by (job, code) (rate(rungs_calls_total{method!="Health"}[5m]))
          / ignoring (code) group_left
          sum by (job) (rate(rungs_calls_total{method!="Health"}[5m]))

      - alert: RungsUnavailable
        expr: job_code:rungs_calls:share5m{code="Unavailable"} > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls find rungs or its store unavailable."

      - alert: RungsRefusingCalls
        expr: job_code:rungs_calls:share5m{code="ResourceExhausted"} > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls meet a limit."

      - alert: RungsWorkersBusy
        expr: histogram_quantile(0.9, sum by (job, le) (rate(rungs_queue_duration_seconds_bucket[5m]))) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Jobs wait too long for a worker.

      - alert: RungsTokenDenied
        expr: sum by (job, token) (rate(rungs_token_calls_total{code="PermissionDenied"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The token {{ $labels.token }} keeps being denied.
