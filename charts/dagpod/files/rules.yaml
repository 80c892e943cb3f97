# A Prometheus rule file. The chart wraps it in a PrometheusRule.
#
# `unless … offset` catches what a new controller pod counts before its first scrape: that series starts
# above 0, and increase() alone would see nothing.
groups:
  - name: dagpod
    rules:
      - alert: DagpodSlaMissed
        expr: |
          sum by (namespace, dag, task) (
            increase(dagpod_sla_misses_total[15m]) > 0
            or (dagpod_sla_misses_total > 0 unless dagpod_sla_misses_total offset 15m)
            or dagpod_sla_breaches > 0
          )
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.dag }}{{ with $labels.task }}, task {{ . }},{{ end }} missed its SLA'
          description: See `dagpod runs {{ $labels.dag }} -n {{ $labels.namespace }}`.
      - alert: DagpodRunFailed
        expr: |
          sum by (namespace, dag) (
            increase(dagpod_runs_total{phase="Failed"}[15m]) > 0
            or (dagpod_runs_total{phase="Failed"} > 0 unless dagpod_runs_total{phase="Failed"} offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: A run of {{ $labels.namespace }}/{{ $labels.dag }} failed
          description: See `dagpod runs {{ $labels.dag }} -n {{ $labels.namespace }}`.
      - alert: DagpodDagNotReady
        expr: max by (namespace, dag) (dagpod_dag_ready) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.dag }} cannot run"
          description: "`kubectl describe dag {{ $labels.dag }} -n {{ $labels.namespace }}` gives the cause."
      - alert: DagpodNoController
        expr: absent(dagpod_leader == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No dagpod controller is active
          description: No run starts and no SLA is watched. `dagpod doctor` names the cause.
      - alert: DagpodControllerErrors
        expr: |
          sum by (queue) (rate(dagpod_reconcile_duration_seconds_count{result="error"}[5m]))
            / sum by (queue) (rate(dagpod_reconcile_duration_seconds_count[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most of the dagpod controller's passes over {{ $labels.queue }} fail
          description: The API server or the store may be out of reach. The controller's log says which.
