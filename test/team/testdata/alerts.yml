rule_files: [../../../charts/uidebug/files/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'uidebug_queued_runs{capability="chrome"}', values: 0x4 3x20}
      - {series: 'uidebug_slots{state="free"}', values: 1x10 stale}
      - {series: uidebug_store_errors_total, values: 0x10 1+1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: UidebugRunsWait}
      - {eval_time: 10m, alertname: UidebugNoWorkers}
      - {eval_time: 10m, alertname: UidebugStoreFailing}
      - eval_time: 21m
        alertname: UidebugRunsWait
        exp_alerts:
          - exp_labels: {severity: warning, capability: chrome}
            exp_annotations: {summary: "Runs have waited for chrome slots for 15 minutes. Add workers."}
      - eval_time: 20m
        alertname: UidebugNoWorkers
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No worker is being scraped, so no run can start or end."}
      - eval_time: 20m
        alertname: UidebugStoreFailing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Evidence is not reaching the store, and runs hold their slots until it does."}
