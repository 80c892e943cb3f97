{{- $name := include "dagpod.name" . }}
{{- $hasStandby := gt (int .Values.replicas) 1 }}
{{- if and $hasStandby (not .Values.store.url) }}
{{- fail "more than one replica needs an object store: set store.url" }}
{{- end }}
{{- if and .Values.store.url .Values.store.existingClaim }}
{{- fail "set store.url or store.existingClaim, not both" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dagpod.metadata" (list . "controller") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if $hasStandby }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  {{- else }}
  # The new pod needs the old one's Lease, and perhaps its volume.
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- include "dagpod.selector" (list . "controller") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "dagpod.labels" (list . "controller") | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/settings" (include "dagpod.settings" . | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "dagpod.pod" . | nindent 6 }}
      serviceAccountName: {{ include "dagpod.serviceAccountName" . }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      {{- if $hasStandby }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "dagpod.selector" (list . "controller") | nindent 14 }}
      {{- end }}
      containers:
        - name: controller
          {{- include "dagpod.container" . | nindent 10 }}
          command: [python, -m, dagpod_controller.operator, --settings, /etc/dagpod/settings.json]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          {{- with .Values.store.credentialsSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: task-api, containerPort: 8443}
            - {name: reader, containerPort: 8081}
            - {name: metrics, containerPort: 8080}
          # A startup probe would keep the tasks waiting for another second after each restart.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            initialDelaySeconds: 60
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            # A standby counts as ready, and the Service finds the leader by its label.
            httpGet: {path: {{ $hasStandby | ternary "/healthz" "/readyz" }}, port: metrics}
            periodSeconds: 1
            timeoutSeconds: 10
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: settings, mountPath: /etc/dagpod, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if not .Values.store.url }}
            - {name: store, mountPath: /var/lib/dagpod}
            {{- end }}
      volumes:
        - name: settings
          configMap: {name: {{ $name }}-settings}
        - name: tmp
          emptyDir: {}
        {{- if not .Values.store.url }}
        - name: store
          persistentVolumeClaim: {claimName: {{ .Values.store.existingClaim | default (print $name "-store") | quote }}}
        {{- end }}
