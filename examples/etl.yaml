# Extract, transform and load, with results handed on as XComs.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: etl
spec:
  description: Totals the day's orders by region
  params: {currency: EUR}
  defaults: {retries: 2, retryDelay: 10s}
  sla: 30m
  tasks:
    - id: extract
      python:
        source: |
          def main():
              return [
                  {"region": "north", "amount": 120},
                  {"region": "south", "amount": 80},
                  {"region": "north", "amount": 45},
              ]
    - id: transform
      dependsOn: [extract]
      python:
        source: |
          from collections import Counter

          def main(ti):
              totals = Counter()
              for order in ti.xcom_pull("extract"):
                  totals[order["region"]] += order["amount"]
              return dict(totals)
    - id: load
      dependsOn: [transform]
      bash: |
        echo "{{ ds }}: north sold {{ ti.xcom_pull('transform').north }} {{ params.currency }}"
---
apiVersion: dagpod.io/v1alpha1
kind: DagRun
metadata:
  name: etl-first
spec:
  dagName: etl
