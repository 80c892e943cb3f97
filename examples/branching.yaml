# One of two paths runs, and the join's trigger rule lets it go on although the other was skipped.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: branching
spec:
  params: {rows: 120}
  paramsSchema:
    rows: {type: integer, minimum: 0}
  tasks:
    - id: any_rows
      shortCircuit: true
      python:
        source: |
          def main(params):
              return params["rows"] > 0
    - id: choose
      dependsOn: [any_rows]
      branch: true
      bash: if [ {{ params.rows }} -gt 100 ]; then echo full_load; else echo small_load; fi
    - id: full_load
      dependsOn: [choose]
      bash: echo loading everything
    - id: small_load
      dependsOn: [choose]
      bash: echo loading what changed
    - id: report
      dependsOn: [full_load, small_load]
      triggerRule: none_failed_min_one_success
      bash: echo done
