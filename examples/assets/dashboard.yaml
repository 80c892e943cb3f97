# `dashboard` has no clock: it runs once both of its inputs have been updated.
#   kubectl apply -f examples/assets/dashboard.yaml
#   dagpod trigger ingest
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: ingest
spec:
  tasks:
    - id: orders
      bash: echo "loaded the orders"
      outlets: [s3://lake/orders]
    - id: customers
      bash: echo "loaded the customers"
      outlets: [s3://lake/customers]
---
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: dashboard
spec:
  assets:
    all: [s3://lake/orders, s3://lake/customers]
  tasks:
    - id: refresh
      bash: echo "refreshed the dashboard"
