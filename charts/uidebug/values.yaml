image:
  # Required: where you have pushed the images, such as registry.example.test/uidebug. Each role's image is this with
  # its Dockerfile target added, such as uidebug-server or uidebug-worker-web.
  repository: ""
  tag: ""
  pullSecrets: []

temporal:
  address: temporal-frontend:7233
  namespace: default
  # A Secret with ca.crt, tls.crt and tls.key, for mutual TLS.
  tlsSecret: ""

store:
  endpoint: http://minio:9000
  # Where people reach the store, which is the address in links.
  publicEndpoint: ""
  bucket: uidebug
  # Without it, the store is asked where the bucket is.
  region: ""
  retentionDays: 14
  linkDays: 7

# The chart makes no Secret, so that none is ever in a values file. Create these first.
secrets:
  # Variables of servers and workers: UIDEBUG_S3_ACCESS_KEY, UIDEBUG_S3_SECRET_KEY, UIDEBUG_SEAL_KEY and perhaps UIDEBUG_TEMPORAL_API_KEY.
  service: uidebug-service
  # Variables of workers alone: the model's key, and those that the projects name. It is optional.
  worker: uidebug-worker
  # The key "tokens", with lines of "project token".
  tokens: uidebug-tokens

# Each project's config, by its name.
projects: {}

server:
  replicas: 2
  extraArgs: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  ingress:
    enabled: false
    className: ""
    host: ""
    tlsSecret: ""
    # A proxy must let a call last two minutes, and take a body of 256 MB under /baselines.
    annotations: {}

# What every pool has unless it says otherwise.
poolDefaults:
  enabled: false
  replicas: 2
  slots: 2
  labels: []
  drainSeconds: 300
  resources:
    requests: {cpu: "2", memory: 2Gi}
    limits: {memory: 4Gi}
  nodeSelector: {}
  tolerations: []
  supplementalGroups: []
  volumes: []
  volumeMounts: []
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 20
    cpuPercent: 70
    # With a metrics adapter, also scale on the waiting runs of a capability, or of a list such as [chrome, firefox, chrome-firefox].
    queuedRunsOf: ""

pools:
  web:
    enabled: true
    target: worker-web
  # For X11 and Wayland. Set image to one that is built from worker-desktop and has your app.
  desktop:
    target: worker-desktop
  # It mounts an Android SDK at /opt/android/sdk, and writable AVDs at /opt/android/avd, from volumes.
  android:
    target: worker-android
    replicas: 1
    slots: 1
    # A device plugin hands out /dev/kvm under this name, which needs no privileged pod. Add the node's kvm group.
    resources:
      requests: {cpu: "4", memory: 6Gi}
      limits: {memory: 8Gi, devices.kubevirt.io/kvm: 1}

networkPolicy:
  enabled: true
  # Who may call the server. Empty means anyone who can reach it.
  callers: []
  # Who may scrape the workers.
  scrapers:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # Workers run pages of pull requests. They may reach anything but these.
  blockedIPv4: [169.254.0.0/16]
  blockedIPv6: ["fe80::/10", "fd00:ec2::254/128"]

# A ServiceMonitor and the alerts, for the Prometheus operator, and the dashboard, for Grafana's sidecar.
monitoring:
  enabled: false
  labels: {}
