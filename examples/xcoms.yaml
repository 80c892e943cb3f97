# Results keep their types from task to task.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: xcoms
spec:
  tasks:
    - id: extract
      output: JSON
      bash: |
        echo '{"prices": ["19.99", "5.01"]}'
    - id: total
      dependsOn: [extract]
      python:
        source: |
          from decimal import Decimal

          def main(ti):
              prices = ti.xcom_pull("extract")["prices"]
              ti.xcom_push("count", len(prices))
              return sum(map(Decimal, prices))
    - id: report
      dependsOn: [total]
      bash: echo "{{ ti.xcom_pull('total', key='count') }} items for {{ ti.xcom_pull('total') }}"
