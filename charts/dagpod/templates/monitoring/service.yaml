{{- /* Unlike the controller's main Service, this one also lists a standby. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "dagpod.metadata" (list . "metrics" "metrics") | nindent 2 }}
spec:
  selector:
    {{- include "dagpod.selector" (list . "controller") | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
