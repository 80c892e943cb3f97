apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "dagpod.metadata" (list . "uninstall" "uninstall") | nindent 2 }}
  annotations:
    {{- include "dagpod.uninstallHook" . | nindent 4 }}
data:
  settings.json: |
    {{- include "dagpod.settings" . | nindent 4 }}
