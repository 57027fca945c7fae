{{- $name := include "uidebug.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-server
  labels: {{- include "uidebug.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.server.replicas }}
  selector:
    matchLabels: {{- include "uidebug.labels" . | nindent 6 }}
      app.kubernetes.io/component: server
  template:
    metadata:
      labels: {{- include "uidebug.labels" . | nindent 8 }}
        app.kubernetes.io/component: server
    spec:
      securityContext: {{- include "uidebug.podSecurity" . | nindent 8 }}
      containers:
        - name: server
          image: {{ printf "%s-server:%s" (include "uidebug.repository" .) (include "uidebug.tag" .) | quote }}
          args: {{ concat (list "serve" "--projects=/etc/uidebug/projects" "--tokens=/etc/uidebug/tokens/tokens" "--listen=:8080") .Values.server.extraArgs | toJson }}
          ports: [{name: http, containerPort: 8080}]
          resources: {{ toJson .Values.server.resources }}
          envFrom:
            - secretRef: {name: {{ .Values.secrets.service }}}
          {{- include "uidebug.container" . | nindent 10 }}
            - {name: tokens, mountPath: /etc/uidebug/tokens, readOnly: true}
      {{- include "uidebug.pod" . | nindent 6 }}
        - {name: tokens, secret: {secretName: {{ .Values.secrets.tokens }}}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "uidebug.labels" . | nindent 4 }}
spec:
  selector: {{- include "uidebug.labels" . | nindent 4 }}
    app.kubernetes.io/component: server
  ports: [{name: http, port: 8080, targetPort: http}]
{{- with .Values.server.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- include "uidebug.labels" $ | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls: [{hosts: [{{ .host | quote }}], secretName: {{ .tlsSecret }}}]
  {{- end }}
  rules:
    - host: {{ required "server.ingress.host is needed" .host | quote }}
      http:
        # The probes and the metrics need no token, so they stay inside the cluster.
        paths:
          {{- range list "/mcp" "/evidence" "/baselines" "/runs" }}
          - {path: {{ . }}, pathType: Prefix, backend: {service: {name: {{ $name }}, port: {name: http}}}}
          {{- end }}
{{- end }}
{{- end }}
