{{- if .Values.rbac.create }}
{{- $name := include "dagpod.uninstallAccountName" . }}
{{- include "dagpod.role" (dict "root" . "name" $name "namespaces" .Values.watchNamespaces
  "rules" `- {apiGroups: [""], resources: [pods], verbs: [list, patch]}`
  "subjects" (list (dict "kind" "ServiceAccount" "name" $name "namespace" .Release.Namespace))
  "annotations" (include "dagpod.uninstallHook" .)) }}
{{- end }}
