{{- /* Every route on the reader port wants a namespace's key, so reaching the port reveals nothing. */}}
{{- define "dagpod.readerRules" -}}
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: ["{{ include "dagpod.name" . }}:reader"]
  verbs: [get]
{{- end }}

{{- if .Values.rbac.userRoles }}
{{- $groups := list }}
{{- range .Values.rbac.readerGroups }}
{{- $groups = append $groups (dict "apiGroup" "rbac.authorization.k8s.io" "kind" "Group" "name" .) }}
{{- end }}
{{- include "dagpod.role" (dict "root" . "name" (print (include "dagpod.name" .) "-reader") "namespaces" (list .Release.Namespace)
  "rules" (include "dagpod.readerRules" .) "subjects" $groups) }}
{{- end }}
