apiVersion: v1
kind: Service
metadata:
  {{- include "dagpod.metadata" (list . "controller") | nindent 2 }}
spec:
  selector:
    {{- include "dagpod.selector" (list . "controller") | nindent 4 }}
    {{- if gt (int .Values.replicas) 1 }}
    dagpod.io/leader: {{ include "dagpod.name" . }}
    {{- end }}
  ports:
    - {name: task-api, port: 8443, targetPort: task-api, appProtocol: https}
    - {name: reader, port: 8081, targetPort: reader, appProtocol: http}
