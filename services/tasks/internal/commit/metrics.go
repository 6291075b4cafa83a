package commit

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const sentEvent = "sent"

var countedEvents = []string{sentEvent, task.Done, "declined", "cancelled", "expired", "agent_revoked", "member_left"}

var countedSetbacks = []string{
	task.SetbackRetried, task.SetbackReleased, task.SetbackLapsed, task.StepLastAttempt.FailCode,
}

// Metrics counts the tasks that are for people, and the setbacks of all tasks. The zero value counts nothing.
type Metrics struct {
	tasksForPeople *prometheus.CounterVec
	setbacks       *prometheus.CounterVec
}

// NewMetrics registers the series.
func NewMetrics(metrics prometheus.Registerer) Metrics {
	tasksForPeople := promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_tasks_for_people_total",
		Help: "Tasks for people that were sent, that are done, or that have failed with a code.",
	}, []string{"event"})
	setbacks := promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "replyslip_task_setbacks_total",
		Help: "Tasks that were retried, released or returned by a lapse, or that have used up their attempts.",
	}, []string{"event"})
	// Each counter starts at zero, so that its first event shows as an increase.
	for _, event := range countedEvents {
		tasksForPeople.WithLabelValues(event)
	}
	for _, event := range countedSetbacks {
		setbacks.WithLabelValues(event)
	}
	return Metrics{tasksForPeople: tasksForPeople, setbacks: setbacks}
}

// count takes a change that has been committed.
func (m Metrics) count(change *task.Change) {
	if m.setbacks == nil {
		return
	}
	if change.Setback != "" {
		m.setbacks.WithLabelValues(change.Setback).Inc()
	}
	if change.JustClosed() && change.FailCode == task.StepLastAttempt.FailCode {
		m.setbacks.WithLabelValues(change.FailCode).Inc()
	}
	if !change.Recipient.IsHuman() {
		return
	}
	if change.Took(task.StepCreate) {
		m.tasksForPeople.WithLabelValues(sentEvent).Inc()
	}
	if change.JustClosed() {
		m.tasksForPeople.WithLabelValues(cmp.Or(change.FailCode, task.Done)).Inc()
	}
}
