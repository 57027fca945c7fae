global:
  scrape_interval: 15s
rule_files: [/etc/prometheus/alerts.yml]
scrape_configs:
  # A service's name has one address for each of its replicas.
  - job_name: uidebug-server
    dns_sd_configs: [{names: [server], type: A, port: 8080}]
  - job_name: uidebug-worker
    dns_sd_configs: [{names: [worker], type: A, port: 8081}]
