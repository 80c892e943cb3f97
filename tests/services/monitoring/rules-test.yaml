# For `promtool test rules`.
rule_files: [../../../charts/dagpod/files/rules.yaml]
tests:
  - name: a miss fires, and is resolved a quarter of an hour later
    interval: 1m
    input_series:
      - {series: 'dagpod_sla_misses_total{namespace="data",dag="etl",task="load"}', values: 0x20 1x40}
    promql_expr_test:
      - &quiet {eval_time: 20m, expr: 'ALERTS{alertname="DagpodSlaMissed"}', exp_samples: []}
      - {<<: *quiet, eval_time: 40m}
    alert_rule_test:
      - eval_time: 21m
        alertname: DagpodSlaMissed
        exp_alerts:
          - exp_labels: {severity: warning, namespace: data, dag: etl, task: load}
            exp_annotations:
              summary: data/etl, task load, missed its SLA
              description: See `dagpod runs etl -n data`.

  - name: a miss that a new pod counted before its first scrape fires too
    interval: 1m
    input_series:
      - {series: 'dagpod_sla_misses_total{namespace="data",dag="etl",pod="old"}', values: 0x20 stale}
      - {series: 'dagpod_sla_misses_total{namespace="data",dag="etl",pod="new"}', values: _x25 1x20}
    alert_rule_test:
      - eval_time: 26m
        alertname: DagpodSlaMissed
        exp_alerts:
          - exp_labels: {severity: warning, namespace: data, dag: etl}
            exp_annotations:
              summary: data/etl missed its SLA
              description: See `dagpod runs etl -n data`.

  - name: a standby alone is no controller
    interval: 1m
    input_series:
      - {series: 'dagpod_leader{pod="leader"}', values: 1x10 stale}
      - {series: 'dagpod_leader{pod="standby"}', values: 0x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: DagpodNoController, exp_alerts: []}
      - eval_time: 20m
        alertname: DagpodNoController
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No dagpod controller is active
              description: No run starts and no SLA is watched. `dagpod doctor` names the cause.
