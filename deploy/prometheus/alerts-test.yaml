rule_files: [alerts.yaml]
tests:
  - name: a sound service with one replica down, a few refusals and an old failure
    interval: 1m
    input_series:
      - { series: 'up{job="rungs",instance="a"}', values: 1x40 }
      - { series: 'up{job="rungs",instance="b"}', values: 0x40 }
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="Ok"}', values: 0+100x40 }
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="Unavailable"}', values: 0+2x40 }
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="ResourceExhausted"}', values: 0+2x40 }
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="Internal"}', values: 1x40 }
      - { series: 'rungs_token_calls_total{job="rungs",token="game",code="PermissionDenied"}', values: 0x20 3x20 }
      - { series: 'rungs_queue_duration_seconds_bucket{job="rungs",le="0.1024"}', values: 0+99x40 }
      - { series: 'rungs_queue_duration_seconds_bucket{job="rungs",le="+Inf"}', values: 0+100x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[25m])', eval_time: 40m, exp_samples: [] }

  - name: every replica goes
    interval: 1m
    input_series:
      - { series: 'up{job="rungs",instance="a"}', values: 1x4 0x10 }
    alert_rule_test:
      - { alertname: RungsDown, eval_time: 6m }
      - alertname: RungsDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No replica of rungs answers. }

  - name: a first failure, and later another
    interval: 1m
    input_series:
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="DataLoss"}', values: _x15 1x20 2x20 }
    alert_rule_test:
      - alertname: RungsFailing
        eval_time: 16m
        exp_alerts: &failing
          - exp_labels: { severity: critical, job: rungs, code: DataLoss }
            exp_annotations: { summary: Calls have ended with DataLoss. }
      - { alertname: RungsFailing, eval_time: 30m }
      - { alertname: RungsFailing, eval_time: 38m, exp_alerts: *failing }

  - name: an old failure through failed scrapes, a new replica, and callers' faults
    interval: 1m
    input_series:
      - { series: 'up{job="rungs",instance="a"}', values: 1x90 }
      - { series: 'rungs_calls_total{job="rungs",instance="a",code="Internal"}', values: 1x19 stale 1x19 stale _x20 1x28 }
      - { series: 'rungs_calls_total{job="rungs",instance="b",code="Internal"}', values: _x30 0x60 }
      - { series: 'rungs_calls_total{job="rungs",instance="a",code="InvalidArgument"}', values: 0+9x90 }
      - { series: 'rungs_calls_total{job="rungs",instance="a",code="Cancelled"}', values: 0+9x90 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS[75m])', eval_time: 90m, exp_samples: [] }

  - name: a failure after a restart, while a scrape fails
    interval: 1m
    input_series:
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="DataLoss"}', values: 1x19 stale 0x9 stale 1x9 }
    alert_rule_test:
      - { alertname: RungsFailing, eval_time: 30m }
      - { alertname: RungsFailing, eval_time: 33m, exp_alerts: *failing }

  - name: an overloaded service, whose probes do not hide it
    interval: 1m
    input_series:
      - { series: 'rungs_calls_total{job="rungs",method="Health",code="Ok"}', values: 0+1000x30 }
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="Ok"}', values: 0+7x30 }
      - { series: 'rungs_calls_total{job="rungs",method="Check",code="Unavailable"}', values: 0+1x30 }
      - { series: 'rungs_calls_total{job="rungs",method="Solve",code="ResourceExhausted"}', values: 0+2x30 }
      - { series: 'rungs_token_calls_total{job="rungs",token="game",code="PermissionDenied"}', values: 0+1x30 }
      - { series: 'rungs_queue_duration_seconds_bucket{job="rungs",le="0.1024"}', values: 0+50x30 }
      - { series: 'rungs_queue_duration_seconds_bucket{job="rungs",le="0.4096"}', values: 0+100x30 }
      - { series: 'rungs_queue_duration_seconds_bucket{job="rungs",le="+Inf"}', values: 0+100x30 }
    alert_rule_test:
      - alertname: RungsUnavailable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, job: rungs, code: Unavailable }
            exp_annotations: { summary: 10% of calls find rungs or its store unavailable. }
      - alertname: RungsRefusingCalls
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: rungs, code: ResourceExhausted }
            exp_annotations: { summary: 20% of calls meet a limit. }
      - alertname: RungsWorkersBusy
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: rungs }
            exp_annotations: { summary: Jobs wait too long for a worker. }
      - alertname: RungsTokenDenied
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: rungs, token: game }
            exp_annotations: { summary: The token game keeps being denied. }
