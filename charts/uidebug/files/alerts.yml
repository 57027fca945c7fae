groups:
  - name: uidebug
    rules:
      - alert: UidebugNoWorkers
        expr: absent(uidebug_slots)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No worker is being scraped, so no run can start or end."}
      - alert: UidebugNoServers
        expr: absent(uidebug_http_requests_total)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No server is being scraped."}
      - alert: UidebugRunsWait
        expr: max by (capability) (uidebug_queued_runs) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Runs have waited for {{ $labels.capability }} slots for 15 minutes. Add workers."}
      - alert: UidebugHostsLost
        expr: sum(increase(uidebug_host_losses_total{outcome="ended"}[30m])) > 2 or sum(increase(uidebug_host_losses_total[30m])) > 20
        labels: {severity: warning}
        annotations: {summary: "Runs keep losing their workers. Look for workers that run out of memory."}
      - alert: UidebugStoreFailing
        expr: sum(rate(uidebug_store_errors_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Evidence is not reaching the store, and runs hold their slots until it does."}
      - alert: UidebugRunsWithoutVerdict
        expr: >-
          sum(increase(uidebug_runs_total{reason=~"model_error|target_error|host_lost"}[30m])) / sum(increase(uidebug_runs_total[30m])) > 0.25
          and sum(increase(uidebug_runs_total[30m])) >= 10
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over a quarter of runs end with no verdict, for want of a model, an app or a worker."}
      - alert: UidebugModelFailing
        expr: >-
          sum(rate(uidebug_model_duration_seconds_count{outcome="error"}[10m])) / sum(rate(uidebug_model_duration_seconds_count[10m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over a fifth of model calls fail."}
      - alert: UidebugServerErrors
        expr: sum(rate(uidebug_http_requests_total{code=~"5.."}[5m])) / sum(rate(uidebug_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over one request in twenty gets a server error."}
