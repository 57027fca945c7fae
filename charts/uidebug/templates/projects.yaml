# A config is read afresh for each run, so a change needs no restart.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "uidebug.name" . }}-projects
  labels: {{- include "uidebug.labels" . | nindent 4 }}
data:
  {{- range $name, $config := .Values.projects }}
  {{- /* A map's keys are sorted, so a config whose order matters, as a persona's fields may, is given as text. */}}
  {{ $name }}.json: {{ ternary $config (toPrettyJson $config) (kindIs "string" $config) | quote }}
  {{- else }} {}
  {{- end }}
