{{/*
A Role in each of some namespaces, or one ClusterRole if there are none. Takes a dict:
  root, name, namespaces, rules (YAML), and optionally subjects to bind, clusterLabels and annotations (YAML).
*/}}
{{- define "dagpod.role" -}}
{{- range $namespace := .namespaces | default (list "") }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" $.name "labels" (include "dagpod.labels" (list $.root "rbac") | fromYaml) }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
{{- with $.annotations }}{{ $_ := set $metadata "annotations" (fromYaml .) }}{{ end }}
{{- if not $namespace }}{{ $_ := merge $metadata.labels ($.clusterLabels | default dict) }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- $.rules | nindent 2 }}
{{- with $.subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $.name }}}
subjects: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}
