package schedules

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// delayed is the outcome of an attempt at a tick that is still owed afterwards.
const delayed = "delayed"

// Metrics counts the ticks.
type Metrics struct {
	ticks    *prometheus.CounterVec
	lateness prometheus.Histogram
}

// NewMetrics registers the series.
func NewMetrics(metrics prometheus.Registerer) Metrics {
	ticks := promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_schedule_ticks_total",
		Help: "Ticks that sent a task, were skipped, were refused, stopped their schedule, or had to be delayed.",
	}, []string{"outcome"})
	// Each counter starts at zero, so that its first event shows as an increase.
	for _, outcome := range []string{sent, skipped, refused, stopped, delayed} {
		ticks.WithLabelValues(outcome)
	}
	lateness := promauto.With(metrics).NewHistogram(prometheus.HistogramOpts{
		Name:    "replyslip_schedule_lateness_seconds",
		Help:    "How long after its time a tick sent its task.",
		Buckets: []float64{1, 5, 30, 300, 3600},
	})
	return Metrics{ticks: ticks, lateness: lateness}
}
