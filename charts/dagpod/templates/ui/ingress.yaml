{{- if and .Values.ui.enabled .Values.ui.ingress.enabled }}
{{- $host := include "dagpod.uiHost" . | required "ui.ingress needs ui.url, which gives its host" }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "dagpod.metadata" (list . "ui" "ui") | nindent 2 }}
  {{- with .Values.ui.ingress.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .Values.ui.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ui.ingress.tlsSecretName }}
  tls:
    - {hosts: [{{ quote $host }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "dagpod.name" . }}-ui, port: {name: http}}
{{- end }}
