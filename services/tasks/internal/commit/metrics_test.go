package commit_test

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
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

	families, err := registry.Gather()
	require.NoError(t, err)
	counts := map[string]float64{}
	for _, series := range families[1].GetMetric() {
		if series.GetCounter().GetValue() > 0 {
			counts[series.GetLabel()[0].GetValue()] = series.GetCounter().GetValue()
		}
	}
	require.Equal(t, map[string]float64{"sent": 3, "expired": 1, "done": 1, "cancelled": 1}, counts)
}
