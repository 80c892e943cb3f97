{{- define "dagpod.viewerRules" -}}
- apiGroups: [dagpod.io]
  resources: [dags, dagruns, dagbackfills, dagpools]
  verbs: [get, list, watch]
# The key to the namespace's logs, XComs and history. A list has to select it by name.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [dagpod-reader]
  verbs: [get, list]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get]
{{- end }}

{{- define "dagpod.editorRules" -}}
{{ include "dagpod.viewerRules" . }}
- apiGroups: [dagpod.io]
  resources: [dags, dagruns, dagbackfills, dagpools]
  verbs: [create, update, patch, delete, deletecollection]
# Bundles of Python code, and variables.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, create, update, patch, delete]
- apiGroups: [""]
  resources: [secrets, events]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [dagpod-connections, dagpod-variables]
  verbs: [get, update, patch]
{{- end }}

{{- if .Values.rbac.userRoles }}
{{- range $role, $builtIn := dict "viewer" "view" "editor" "edit" }}
{{- include "dagpod.role" (dict "root" $ "name" (print (include "dagpod.name" $) "-" $role) "namespaces" $.Values.watchNamespaces
  "rules" (include (print "dagpod." $role "Rules") $)
  "clusterLabels" (dict (print "rbac.authorization.k8s.io/aggregate-to-" $builtIn) "true")) }}
{{- end }}
{{- end }}
