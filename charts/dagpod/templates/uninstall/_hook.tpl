{{/*
With no controller, nothing would remove the finalizer from task pods, and their namespaces could not be
deleted. A Job does it. It runs after the release is deleted, when the controller can make no more pods,
and so brings its own account, rights and settings.
*/}}
{{- define "dagpod.uninstallHook" -}}
helm.sh/hook: post-delete
helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{/* Where the roles are the user's own, they are bound to the controller's account. */}}
{{- define "dagpod.uninstallAccountName" -}}
{{- .Values.rbac.create | ternary (print (include "dagpod.name" .) "-uninstall") (include "dagpod.serviceAccountName" .) -}}
{{- end }}
