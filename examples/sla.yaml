# The task misses its SLA and goes on. The miss shows in status, in Events and in metrics, and raises the alert.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: sla
spec:
  onSlaMiss:
    - bash: echo "paging the on-call engineer - {{ alert.message }}"
  tasks:
    - id: slow
      sla: 1s
      bash: sleep 2
