{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "dagpod.metadata" (list . "controller") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "dagpod.selector" (list . "controller") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8443}]
      from:
        - podSelector:
            matchExpressions: [{key: dagpod.io/run, operator: Exists}]
          {{- with .Values.watchNamespaces }}
          namespaceSelector:
            matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}]
          {{- else }}
          namespaceSelector: {}
          {{- end }}
    - ports: [{port: 8081}]
      {{- with .Values.networkPolicy.readerFrom }}
      from: {{ toJson . }}
      {{- end }}
    - ports: [{port: 8080}]
      {{- with .Values.networkPolicy.metricsFrom }}
      from: {{ toJson . }}
      {{- end }}
{{- end }}
