# One task delivers a file into the workspace while a sensor, which holds no pod between checks, waits for it.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: sensors
spec:
  workspace: {size: 1Gi}
  tasks:
    - id: pause
      sensor:
        time: {wait: 1s}
    - id: deliver
      dependsOn: [pause]
      bash: mkdir -p inbox && echo 'id,total' > part && mv part inbox/{{ ds }}.csv
    - id: wait_for_file
      sensor:
        file: {path: "inbox/*.csv"}
        mode: reschedule
        interval: 1s
        timeout: 10m
    - id: load
      dependsOn: [wait_for_file]
      bash: wc -l {{ ti.xcom_pull('wait_for_file') | join(' ') }}
