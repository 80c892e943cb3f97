{{- if or .Values.rbac.create .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "dagpod.uninstallAccountName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "dagpod.labels" (list . "uninstall") | nindent 4 }}
  annotations:
    {{- include "dagpod.uninstallHook" . | nindent 4 }}
{{- end }}
