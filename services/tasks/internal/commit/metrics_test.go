package commit_test

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/pools"
	"github.com/replyslip-go/replyslip/services/tasks/internal/steps"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestTasksForPeopleAreCountedOnce(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	registry := prometheus.NewRegistry()
	s.Counts = commit.NewMetrics(registry)
	lead := s.AddPerson("lead")
	s.AddPerson("peer")

	hurried := tasktest.Call("person:lead")
	hurried.TimeAllowed = time.Minute
	s.SendTask(s.Planner, hurried)
	sweepAfter(t, s, time.Minute)
	taskIDs := sendGroup(s, 1, anyone, anyone, "Coder")
	require.Empty(t, s.Complete(lead, taskIDs[0]))
	require.Empty(t, s.Complete(lead, taskIDs[0]), "a repeat")
	s.SendTask(lead, tasktest.Call("Coder"))

	want := map[string]float64{"sent": 3, "expired": 1, "done": 1, "cancelled": 1}
	require.Equal(t, want, countsOf(t, registry, "replyslip_tasks_for_people_total"))
}

func TestSetbacksAreCountedOnce(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	registry := prometheus.NewRegistry()
	s.Counts = commit.NewMetrics(registry)
	leases := pools.Service{Writer: s.Writer}
	call := tasktest.Call("Coder")
	call.Request.MaxAttempts = 2
	call.Request.RetryDelaySeconds = 1
	id := s.SendTask(s.Planner, call).ID

	held, err := leases.Claim(t.Context(), s.Coder.Actor, id, 60)
	require.NoError(t, err)
	_, err = leases.Release(t.Context(), s.Coder.Actor, id, held.Lease.ID, 0)
	require.NoError(t, err)
	for range 2 {
		_, _, err = s.Steps.FailAttempt(t.Context(), steps.Call{Actor: s.Coder.Actor, TaskID: id}, "Rate limited.")
		require.NoError(t, err)
	}
	sweepAfter(t, s, 2*time.Second)
	for _, claimedID := range []string{id, s.SendTask(s.Planner, tasktest.Call("Coder")).ID} {
		_, err = leases.Claim(t.Context(), s.Coder.Actor, claimedID, 60)
		require.NoError(t, err)
	}
	sweepAfter(t, s, time.Minute)

	want := map[string]float64{"released": 1, "retried": 1, "lapsed": 1, "attempts_exhausted": 1}
	require.Equal(t, want, countsOf(t, registry, "replyslip_task_setbacks_total"))
}

// countsOf returns the series of a counter that are above zero, by their one label.
func countsOf(t *testing.T, registry *prometheus.Registry, name string) map[string]float64 {
	t.Helper()
	families, err := registry.Gather()
	require.NoError(t, err)
	counts := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == name && series.GetCounter().GetValue() > 0 {
				counts[series.GetLabel()[0].GetValue()] = series.GetCounter().GetValue()
			}
		}
	}
	return counts
}
