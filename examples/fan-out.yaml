# One instance for each item of a result, two at a time and within a pool, with the results collected.
apiVersion: dagpod.io/v1alpha1
kind: DagPool
metadata:
  name: warehouse
spec:
  slots: 3
---
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: fan-out
spec:
  tasks:
    - id: tables
      bash: echo '["orders", "customers", "invoices"]'
      output: JSON
    - id: count
      forEach: {from: tables, as: table, maxActive: 2}
      pool: warehouse
      python:
        source: |
          def main(table):
              return len(table)
    - id: total
      dependsOn: [count]
      bash: echo {{ ti.xcom_pull('count') | sum }}
