# Runs at 09:00 in Berlin on working days, each time for the interval since the working day before.
#   dagpod next examples/schedule.yaml
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: morning-report
spec:
  schedule: "0 9 * * MON-FRI"
  timeZone: Europe/Berlin
  startDate: "2026-01-01"
  maxActiveRuns: 1
  tasks:
    - id: report
      bash: echo "orders from {{ data_interval_start }} to {{ data_interval_end }}"
