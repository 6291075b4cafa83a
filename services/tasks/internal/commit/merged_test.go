package commit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

// insert stores a new task from Planner's agent in a workspace, and returns the error's text.
func insert(t *testing.T, s *tasktest.Scene, workspaceID string, send commit.Send) string {
	t.Helper()
	draft := task.Draft{
		ID:        ids.New(),
		Sender:    s.Planner.AsParty(),
		Recipient: s.Coder.AsParty(),
		Request:   tasktest.Call("Coder").Request,
	}
	draft.Sender.WorkspaceID = workspaceID
	draft.Recipient.WorkspaceID = workspaceID
	draft.Family.AnchorID = draft.ID
	return tasktest.Code(s.InsertTask(t.Context(), task.Create(draft, s.Planner.Actor, s.Now()), send))
}

func TestSendsThatArriveTogetherFillEachCapExactly(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	caps := []int{0, 1, 7, 13}
	workspaces := []string{ids.New(), ids.New(), ids.New(), ids.New()}

	outcomes := tasktest.Race(80, func(i int) string {
		return insert(t, s, workspaces[i%4], commit.Send{MonthlyCap: caps[i%4]})
	})
	require.Equal(t, map[string]int{"": 41, commit.ErrMonthFull.Error(): 39}, outcomes)
	want := []string{"1", "7", "13", "20"}
	require.Equal(t, want, s.Texts("select count(*) from tasks.tasks group by from_workspace_id order by 1"))
	require.Equal(t, want, s.Texts("select sum(tasks)::int from tasks.usage group by workspace_id order by 1"))
}

func TestSendsThatArriveTogetherUseEachKeyOnce(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	outcomes := tasktest.Race(60, func(i int) string {
		key := commit.IdempotencyKey{Key: fmt.Sprint(i / 3), ArgumentsHash: []byte("same")}
		return insert(t, s, s.Planner.WorkspaceID, commit.Send{Key: key})
	})
	require.Equal(t, map[string]int{"": 20, commit.ErrKeyUsed.Error(): 40}, outcomes)
	require.Equal(t, 20, s.Count("tasks.tasks"))
	require.Equal(t, []string{"20"}, s.Texts("select sum(tasks)::int from tasks.usage"))
}

func TestChangesThatArriveTogetherHaveOneWinnerForEachTask(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	var sent []task.Task
	for range 20 {
		sent = append(sent, s.SendTask(s.Planner, tasktest.Call("Coder")))
	}

	outcomes := tasktest.Race(60, func(i int) string {
		own := sent[i/3]
		_, err := s.Apply(t.Context(), s.Planner.Actor, own, func(c *task.Change) error { return c.Cancel(own.ID) })
		return tasktest.Code(err)
	})
	require.Equal(t, map[string]int{"": 20, "task_closed": 40}, outcomes)
	for _, own := range sent {
		require.Contains(t, s.Stored(own.ID).FailReason, own.ID)
		require.Equal(t, []string{"Coder cancelled", "Coder task"}, s.Wakes(own.ID))
	}
}
