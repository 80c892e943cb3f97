# A daily Dag, and a backfill of its first week, two days at a time.
#   kubectl apply -f examples/backfill/first-week.yaml
#   kubectl get dagbackfills --watch
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: daily-totals
spec:
  schedule: "@daily"
  params: {mode: incremental}
  tasks:
    - id: total
      bash: echo "{{ params.mode }} totals for {{ ds }}"
---
apiVersion: dagpod.io/v1alpha1
kind: DagBackfill
metadata:
  name: first-week
spec:
  dagName: daily-totals
  startDate: "2025-01-01"
  endDate: "2025-01-07"
  maxActiveRuns: 2
  redo: Failed
  conf: {mode: full}
