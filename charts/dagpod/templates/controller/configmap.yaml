apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "dagpod.metadata" (list . "controller" "settings") | nindent 2 }}
data:
  settings.json: |
    {{- include "dagpod.settings" . | nindent 4 }}
