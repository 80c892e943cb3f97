{{- if .Values.ui.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "dagpod.metadata" (list . "ui" "ui") | nindent 2 }}
spec:
  selector:
    {{- include "dagpod.selector" (list . "ui") | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
{{- end }}
