apiVersion: batch/v1
kind: Job
metadata:
  {{- include "dagpod.metadata" (list . "uninstall" "uninstall") | nindent 2 }}
  annotations:
    {{- include "dagpod.uninstallHook" . | nindent 4 }}
    helm.sh/hook-weight: "1"
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 120
  template:
    metadata:
      labels:
        {{- include "dagpod.labels" (list . "uninstall") | nindent 8 }}
    spec:
      {{- include "dagpod.pod" . | nindent 6 }}
      serviceAccountName: {{ include "dagpod.uninstallAccountName" . }}
      restartPolicy: Never
      containers:
        - name: release
          {{- include "dagpod.container" . | nindent 10 }}
          command: [python, -m, dagpod_controller.operator, --settings, /etc/dagpod/settings.json, --release]
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: settings, mountPath: /etc/dagpod, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: {{ include "dagpod.name" . }}-uninstall}
