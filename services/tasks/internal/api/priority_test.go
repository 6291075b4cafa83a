package api

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/directory"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

func TestClaimsGoByPriorityAndThenByAge(t *testing.T) {
	t.Parallel()
	for name, addresses := range map[string][]string{
		"one pool":   {"pool:ops"},
		"two pools":  {"pool:ops", "pool:night"},
		"by name":    {"Worker"},
		"both kinds": {"Worker", "pool:ops"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startWithFiles(t)
			worker := s.AddAgent(&directory.Agent{Name: "Worker", Pools: []string{"ops", "night"}})
			var sent []string
			for i, priority := range []string{"low", "", "high", " Urgent ", "normal", "high", "low", "urgent"} {
				req := requestWith(addresses[i%len(addresses)])
				req.Priority = priority
				s.Advance(time.Second)
				sent = append(sent, s.create(s.Planner, req).GetId())
			}

			listed, err := s.server.ListTasks(s.as(worker), &tasksv1.ListTasksRequest{})
			require.NoError(t, err)
			require.Len(t, listed.GetTasks(), len(sent), "a list has every priority")

			for _, next := range []int{3, 7, 2, 5, 1, 4, 0, 6} {
				res, err := s.server.ClaimTask(s.as(worker), &tasksv1.ClaimTaskRequest{Any: addresses[0] == "Worker"})
				require.NoError(t, err)
				require.Equal(t, sent[next], res.GetTask().GetId(), "task %d is next", next)
			}
		})
	}
}

func TestAPriorityIsCheckedAndAGuestsIsNormal(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	req := plainRequest()
	req.Priority = "asap"
	require.Equal(t, "validation_error", s.tryCreate(s.Planner, req))

	req.IdempotencyKey = "once"
	req.Priority = "HIGH"
	require.Equal(t, "high", s.create(s.Planner, req).GetPriority())
	req.Priority = "high"
	require.Empty(t, s.tryCreate(s.Planner, req))
	req.Priority = "low"
	require.Equal(t, "idempotency_conflict", s.tryCreate(s.Planner, req))

	order := orderWith("plain")
	order.Priority = "urgent"
	require.Zero(t, s.Stored(s.create(s.guest, order).GetId()).Request.Priority)
}
