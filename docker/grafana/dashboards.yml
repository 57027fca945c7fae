apiVersion: 1
providers:
  - {name: uidebug, type: file, options: {path: /etc/grafana/dashboards}}
