# One Dag starts another with values of its own, and waits for it. The waiting takes no pod.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: parent
spec:
  tasks:
    - id: start_child
      triggerDag:
        dagName: child
        conf: {day: "{{ ds }}"}
        wait: true
---
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: child
spec:
  params: {day: today}
  tasks:
    - id: greet
      container:
        image: busybox:1.37
        command: [sh, -c, 'echo "working on {{ params.day }}" > /dev/termination-log']
