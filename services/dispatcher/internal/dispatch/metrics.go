package dispatch

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/dispatcher/internal/store"
)

const measureTimeout = 5 * time.Second

// outcomeLabels names an attempt by the status in which it leaves its wake.
var outcomeLabels = map[string]string{store.Delivered: "delivered", store.Pending: "retry", store.Failed: "failed"}

// heldLabel is the outcome of a notification that its channel has put off.
const heldLabel = "held"

// Metrics counts a Dispatcher's attempts. Those at agents are named after the webhook, whatever their channel.
type Metrics struct {
	attempts      *prometheus.CounterVec
	durations     prometheus.Histogram
	notifications *prometheus.CounterVec
	pushes        *prometheus.CounterVec
}

// NewMetrics registers the series of attempts, and those of the backlog.
func NewMetrics(host service.Host, queries *store.Store) Metrics {
	host.Telemetry.Metrics.MustRegister(backlogCollector{Host: host, queries: queries})
	register := promauto.With(host.Telemetry.Metrics)
	attempts := register.NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_webhook_attempts_total",
		Help: "Webhook requests: delivered, to be retried, or failed for good.",
	}, []string{"outcome"})
	// Each series starts at zero, so that its first attempt shows as an increase.
	for _, label := range outcomeLabels {
		attempts.WithLabelValues(label)
	}
	durations := register.NewHistogram(prometheus.HistogramOpts{
		Name: "replyslip_webhook_attempt_duration_seconds",
		Help: "Time that receivers take to answer.",
	})
	notifications := register.NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_notifications_total",
		Help: "Attempts at telling people: delivered, to be retried, failed for good, or held by a limit on mail.",
	}, []string{"way", "outcome"})
	pushes := register.NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_a2a_pushes_total",
		Help: "Attempts at A2A pushes: delivered, to be retried, or failed for good.",
	}, []string{"outcome"})
	for _, label := range outcomeLabels {
		pushes.WithLabelValues(label)
		notifications.WithLabelValues(wake.ByMail, label)
		notifications.WithLabelValues(wake.ByWebhook, label)
	}
	notifications.WithLabelValues(wake.ByMail, heldLabel)
	return Metrics{attempts: attempts, durations: durations, notifications: notifications, pushes: pushes}
}

// countWait counts a notification that its channel has put off.
func (m Metrics) countWait(claimed store.Wake) {
	if claimed.Channel == store.ToPerson {
		m.notifications.WithLabelValues(claimed.Way, heldLabel).Inc()
	}
}

func (m Metrics) countAttempt(result Result, took time.Duration) {
	if result.wake.Channel == store.ToPerson {
		m.notifications.WithLabelValues(result.wake.Way, outcomeLabels[result.Status]).Inc()
		return
	}
	if result.wake.Channel == store.ToA2A {
		m.pushes.WithLabelValues(outcomeLabels[result.Status]).Inc()
		return
	}
	m.durations.Observe(took.Seconds())
	m.attempts.WithLabelValues(outcomeLabels[result.Status]).Inc()
}

var (
	backlogSize = prometheus.NewDesc("replyslip_webhook_backlog",
		"Webhook wakes that are due and that no dispatcher has taken. Every dispatcher reports the same total.",
		nil, nil)
	backlogAge = prometheus.NewDesc("replyslip_oldest_due_wake_seconds",
		"How long the oldest wake of the backlog has been due.",
		nil, nil)
)

// backlogCollector is a prometheus.Collector that reads the outbox at each scrape.
type backlogCollector struct {
	service.Host
	queries *store.Store
}

func (backlogCollector) Describe(out chan<- *prometheus.Desc) {
	out <- backlogSize
	out <- backlogAge
}

// Collect reports nothing when it cannot read the outbox, since a zero would scale dispatchers down.
func (c backlogCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), measureTimeout)
	defer cancel()
	now := c.Now()
	backlog, err := c.queries.MeasureBacklog(ctx, now)
	if err != nil {
		c.Log.Warn("cannot measure the backlog", "error", err)
		return
	}
	age := max(0, now.Sub(backlog.OldestDueAt)).Truncate(time.Millisecond)
	out <- prometheus.MustNewConstMetric(backlogSize, prometheus.GaugeValue, float64(backlog.Wakes))
	out <- prometheus.MustNewConstMetric(backlogAge, prometheus.GaugeValue, age.Seconds())
}
