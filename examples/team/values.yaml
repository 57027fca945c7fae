image:
  repository: registry.example.test/uidebug
  tag: "1"
temporal:
  address: temporal-frontend.temporal:7233
store:
  endpoint: http://minio.minio:9000
  publicEndpoint: https://evidence.example.test
projects:
  shop:
    targets:
      web:
        adapter: browser
        url: https://staging.example.test
        allowedOrigins: ["https://pr-*.preview.example.test"]
server:
  ingress:
    enabled: true
    host: uidebug.example.test
    tlsSecret: uidebug-tls
pools:
  web:
    autoscaling:
      enabled: true
  desktop:
    enabled: true
    image: registry.example.test/editor-under-test:1
  android:
    enabled: true
    supplementalGroups: [108]
    volumes: [{name: android, persistentVolumeClaim: {claimName: android}}]
    volumeMounts: [{name: android, mountPath: /opt/android}]
monitoring:
  enabled: true
