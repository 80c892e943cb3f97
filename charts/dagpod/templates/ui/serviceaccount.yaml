{{- /* No role is bound to it: the UI makes each request with the token of the user who signed in. */}}
{{- if .Values.ui.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "dagpod.metadata" (list . "ui" "ui") | nindent 2 }}
{{- end }}
