// Package metrics is what Prometheus is told. Every label has a small, fixed set of values: none names a project, a
// run, a URL or a model.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/uidebug/uidebug/internal/record/finding"
)

var registry = prometheus.NewRegistry()

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: "uidebug", Name: name, Help: help}, labels)
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{Namespace: "uidebug", Name: name, Help: help}, labels)
}

// seconds spans 5 ms to 44 minutes.
var seconds = prometheus.ExponentialBuckets(0.005, 3, 13)

func timer(name, help string, labels ...string) *prometheus.HistogramVec {
	return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Namespace: "uidebug", Name: name, Help: help, Buckets: seconds}, labels)
}

// A worker's metrics.
var (
	Runs        = counter("runs_total", "Runs that have their verdict.", "mode", "status", "reason")
	RunTime     = timer("run_duration_seconds", "From a run's start to its report.", "mode")
	StepTime    = timer("step_duration_seconds", "A step, with the wait for what it caused.", "verb")
	QueueTime   = timer("queue_duration_seconds", "A run's wait for a slot.", "capability")
	ModelTime   = timer("model_duration_seconds", "A model call, with its retries.", "role", "outcome")
	Tokens      = counter("model_tokens_total", "Tokens sent to and received from models.", "role", "direction")
	Findings    = counter("findings_total", "Findings of runs that have their verdict.", "rule", "severity")
	Slots       = gauge("slots", "This worker's slots: free, busy, or lingering after a verdict.", "state")
	HostLosses  = counter("host_losses_total", "Runs whose worker was lost, and that moved or ended.", "outcome")
	StoreErrors = counter("store_errors_total", "Failed attempts to send evidence to the store.")
)

// A server's metrics.
var (
	Requests = counter("http_requests_total", "HTTP requests.", "route", "code")
	ToolTime = timer("tool_duration_seconds", "An MCP tool call, with the time that it was asked to wait.", "tool", "outcome")
	Backlog  = gauge("queued_runs", "Runs that wait for a slot. Every server reports the whole number.", "capability")
)

// Handler serves the metrics. A series that is there from the start shows its first increase, so the few that alerts
// rest on begin at zero.
func Handler() http.Handler {
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, mode := range []string{"goal", "steps", "audit", "manual"} {
		Runs.WithLabelValues(mode, finding.Passed, "")
		for _, reason := range []finding.Reason{finding.BugsFound, finding.CheckFailed, finding.ModelError, finding.TargetError, finding.HostLost} {
			Runs.WithLabelValues(mode, finding.Failed, string(reason))
		}
	}
	HostLosses.WithLabelValues("moved")
	HostLosses.WithLabelValues("ended")
	StoreErrors.WithLabelValues()
	ModelTime.WithLabelValues("driver", Outcome(true))
	Tokens.WithLabelValues("driver", "input")
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// Outcome is the label for whether something worked.
func Outcome(ok bool) string {
	if ok {
		return "ok"
	}
	return "error"
}

// Verdict counts a run and its findings.
func Verdict(doc *finding.Document) {
	Runs.WithLabelValues(doc.Mode, doc.Status, string(doc.Reason)).Inc()
	for _, f := range doc.Findings() {
		Findings.WithLabelValues(f.Rule, string(f.Severity)).Inc()
	}
}
