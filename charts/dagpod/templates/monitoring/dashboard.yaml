{{- if .Values.grafanaDashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "dagpod.metadata" (list . "metrics" "dashboard") | nindent 2 }}
    {{- with .Values.grafanaDashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  dagpod.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
