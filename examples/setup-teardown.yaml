# The teardown runs however the work ends, and all three tasks share one folder.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: setup-teardown
spec:
  workspace: {size: 100Mi}
  tasks:
    - id: create
      setup: true
      bash: mkdir scratch
    - id: work
      dependsOn: [create]
      bash: seq 100 > scratch/numbers && wc -l < scratch/numbers
    - id: remove
      dependsOn: [create, work]
      teardown: true
      bash: rm -r scratch
