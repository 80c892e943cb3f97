{{- if .Values.ui.enabled }}
{{- $name := print (include "dagpod.name" .) "-ui" }}
{{- $service := print $name "." .Release.Namespace }}
{{- $hosts := concat (list $name $service (print $service ".svc") (include "dagpod.uiHost" .)) .Values.ui.allowedHosts }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dagpod.metadata" (list . "ui" "ui") | nindent 2 }}
spec:
  replicas: {{ .Values.ui.replicas }}
  selector:
    matchLabels:
      {{- include "dagpod.selector" (list . "ui") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "dagpod.labels" (list . "ui") | nindent 8 }}
    spec:
      {{- include "dagpod.pod" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      containers:
        - name: ui
          {{- include "dagpod.container" . | nindent 10 }}
          command: [python, -m, dagpod_controller.web]
          args:
            - --bind=0.0.0.0
            - --port=8080
            {{- range $hosts | compact | uniq }}
            - {{ print "--allowed-host=" . | quote }}
            {{- end }}
            {{- if .Values.ui.proxySignIn }}
            - --proxy-sign-in
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{ toJson .Values.ui.resources }}
{{- end }}
