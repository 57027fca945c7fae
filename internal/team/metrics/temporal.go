package metrics

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/team/queue"
)

// sdkLabels are the SDK's tags that are kept. Prometheus needs the same ones on every series of a metric.
var sdkLabels = [...]string{"operation", "workflow_type", "activity_type", "worker_type", "task_queue"}

// Temporal passes the Temporal SDK's metrics on, as uidebug_temporal_*.
type Temporal struct{ values [len(sdkLabels)]string }

var sdk struct {
	sync.Mutex
	vectors map[string]any
}

func vector[V any](name string, create func(name, help string, labels ...string) V) V {
	sdk.Lock()
	defer sdk.Unlock()
	if sdk.vectors == nil {
		sdk.vectors = map[string]any{}
	}
	if sdk.vectors[name] == nil {
		sdk.vectors[name] = create(name, "From the Temporal SDK.", sdkLabels[:]...)
	}
	return sdk.vectors[name].(V)
}

// WithTags returns a handler with more labels. A worker's own queue has a new name at each start, which is left out.
func (t Temporal) WithTags(tags map[string]string) client.MetricsHandler {
	for name, value := range tags {
		if i := slices.Index(sdkLabels[:], name); i >= 0 {
			t.values[i] = queue.Kind(value)
		}
	}
	return t
}

// Counter returns a counter.
func (t Temporal) Counter(name string) client.MetricsCounter {
	return sdkCounter{vector(name+"_total", counter).WithLabelValues(t.values[:]...)}
}

// Gauge returns a gauge.
func (t Temporal) Gauge(name string) client.MetricsGauge {
	return sdkGauge{vector(name, gauge).WithLabelValues(t.values[:]...)}
}

// Timer returns a histogram.
func (t Temporal) Timer(name string) client.MetricsTimer {
	return sdkTimer{vector(name+"_seconds", timer).WithLabelValues(t.values[:]...)}
}

type (
	sdkCounter struct{ to prometheus.Counter }
	sdkGauge   struct{ to prometheus.Gauge }
	sdkTimer   struct{ to prometheus.Observer }
)

func (c sdkCounter) Inc(n int64)          { c.to.Add(float64(n)) }
func (g sdkGauge) Update(value float64)   { g.to.Set(value) }
func (t sdkTimer) Record(d time.Duration) { t.to.Observe(d.Seconds()) }
