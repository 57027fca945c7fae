{{- define "uidebug.name" -}}
{{ ternary .Release.Name (printf "%s-uidebug" .Release.Name) (contains "uidebug" .Release.Name) | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "uidebug.labels" -}}
app.kubernetes.io/name: uidebug
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "uidebug.repository" -}}
{{ required "no images of uidebug are published: build and push them as docs/operations.md says, and set image.repository" .Values.image.repository }}
{{- end }}

{{- define "uidebug.tag" -}}
{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* What the container of either role has. */}}
{{- define "uidebug.container" -}}
env:
  - {name: UIDEBUG_TEMPORAL_ADDRESS, value: {{ .Values.temporal.address | quote }}}
  - {name: UIDEBUG_TEMPORAL_NAMESPACE, value: {{ .Values.temporal.namespace | quote }}}
  {{- if .Values.temporal.tlsSecret }}
  - {name: UIDEBUG_TEMPORAL_TLS_CA, value: /etc/uidebug/tls/ca.crt}
  - {name: UIDEBUG_TEMPORAL_TLS_CERT, value: /etc/uidebug/tls/tls.crt}
  - {name: UIDEBUG_TEMPORAL_TLS_KEY, value: /etc/uidebug/tls/tls.key}
  {{- end }}
  - {name: UIDEBUG_S3_ENDPOINT, value: {{ .Values.store.endpoint | quote }}}
  - {name: UIDEBUG_S3_PUBLIC_ENDPOINT, value: {{ .Values.store.publicEndpoint | quote }}}
  - {name: UIDEBUG_S3_BUCKET, value: {{ .Values.store.bucket | quote }}}
  {{- with .Values.store.region }}
  - {name: UIDEBUG_S3_REGION, value: {{ quote . }}}
  {{- end }}
  - {name: UIDEBUG_RETENTION_DAYS, value: {{ .Values.store.retentionDays | quote }}}
  - {name: UIDEBUG_LINK_DAYS, value: {{ .Values.store.linkDays | quote }}}
livenessProbe:
  httpGet: {path: /healthz, port: http}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
  periodSeconds: 5
  timeoutSeconds: 3
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: projects, mountPath: /etc/uidebug/projects, readOnly: true}
  - {name: state, mountPath: /var/lib/uidebug}
  - {name: tmp, mountPath: /tmp}
  {{- if .Values.temporal.tlsSecret }}
  - {name: tls, mountPath: /etc/uidebug/tls, readOnly: true}
  {{- end }}
{{- end }}

{{- define "uidebug.podSecurity" -}}
runAsNonRoot: true
runAsUser: 10001
runAsGroup: 10001
fsGroup: 10001
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* What the pod of either role has. It ends in its list of volumes. */}}
{{- define "uidebug.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
volumes:
  - {name: projects, configMap: {name: {{ include "uidebug.name" . }}-projects}}
  - {name: state, emptyDir: {}}
  - {name: tmp, emptyDir: {}}
  {{- with .Values.temporal.tlsSecret }}
  - {name: tls, secret: {secretName: {{ . }}}}
  {{- end }}
{{- end }}
