{{- $name := include "uidebug.name" . }}
{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-server
  labels: {{- include "uidebug.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "uidebug.labels" $ | nindent 6 }}
      app.kubernetes.io/component: server
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}]
      {{- if .callers }}
      from: {{ concat .callers .scrapers | toJson }}
      {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-workers
  labels: {{- include "uidebug.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "uidebug.labels" $ | nindent 6 }}
      app.kubernetes.io/component: worker
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: http}]
      from: {{ toJson .scrapers }}
  egress:
    - to:
        - namespaceSelector: {}
        - ipBlock: {cidr: 0.0.0.0/0, except: {{ toJson .blockedIPv4 }}}
        - ipBlock: {cidr: "::/0", except: {{ toJson .blockedIPv6 }}}
    # A node's own DNS cache has a link-local address.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}
{{- end }}
