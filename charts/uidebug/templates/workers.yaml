{{- $name := include "uidebug.name" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-workers
  labels: {{- include "uidebug.labels" . | nindent 4 }}
spec:
  # It is only for scraping, which a worker that drains still needs.
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "uidebug.labels" . | nindent 4 }}
    app.kubernetes.io/component: worker
  ports: [{name: http, port: 8081, targetPort: http}]
{{- range $poolName, $own := .Values.pools }}
{{- $pool := mergeOverwrite (deepCopy $.Values.poolDefaults) $own }}
{{- if $pool.enabled }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-worker-{{ $poolName }}
  labels: {{- include "uidebug.labels" $ | nindent 4 }}
spec:
  {{- if not $pool.autoscaling.enabled }}
  replicas: {{ $pool.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "uidebug.labels" $ | nindent 6 }}
      app.kubernetes.io/component: worker
      uidebug/pool: {{ $poolName }}
  template:
    metadata:
      labels: {{- include "uidebug.labels" $ | nindent 8 }}
        app.kubernetes.io/component: worker
        uidebug/pool: {{ $poolName }}
    spec:
      # Handing the last runs over takes up to 15 s after the drain.
      terminationGracePeriodSeconds: {{ add $pool.drainSeconds 30 }}
      nodeSelector: {{ toJson $pool.nodeSelector }}
      tolerations: {{ toJson $pool.tolerations }}
      securityContext: {{- include "uidebug.podSecurity" $ | nindent 8 }}
        supplementalGroups: {{ toJson $pool.supplementalGroups }}
      containers:
        - name: worker
          image: {{ $pool.image | default (printf "%s-%s:%s" (include "uidebug.repository" $) $pool.target (include "uidebug.tag" $)) | quote }}
          args:
            - worker
            - --projects=/etc/uidebug/projects
            - --listen=:8081
            - --slots={{ $pool.slots }}
            - --drain={{ $pool.drainSeconds }}s
            {{- range $pool.labels }}
            - --label={{ . }}
            {{- end }}
          ports: [{name: http, containerPort: 8081}]
          resources: {{ toJson $pool.resources }}
          envFrom:
            - secretRef: {name: {{ $.Values.secrets.service }}}
            - secretRef: {name: {{ $.Values.secrets.worker }}, optional: true}
          {{- include "uidebug.container" $ | nindent 10 }}
            {{- range $pool.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      {{- include "uidebug.pod" $ | nindent 6 }}
        {{- range $pool.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- with $pool.autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}-worker-{{ $poolName }}
  labels: {{- include "uidebug.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}-worker-{{ $poolName }}}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 600}
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}}
    {{- range compact (kindIs "slice" .queuedRunsOf | ternary .queuedRunsOf (list .queuedRunsOf)) }}
    - type: External
      external:
        metric: {name: uidebug_queued_runs, selector: {matchLabels: {capability: {{ . }}}}}
        target: {type: AverageValue, averageValue: "1"}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
