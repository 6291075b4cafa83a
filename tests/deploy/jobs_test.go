package deploy

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheReleaseNeverWritesAJob(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	u.migrate()
	today := u.startNew()
	withOldTasks := u.startWithNew("auth", "dispatcher", "gateway")
	owner := today.SignIn("operators")
	planner := owner.Agent("Planner")
	coder := owner.Agent("Coder")
	oldPlanner := agentVia(planner, withOldTasks)
	oldCoder := agentVia(coder, withOldTasks)
	order := func(more JSON) JSON {
		arguments := JSON{"to": "Coder", "title": "Count", "description": "The tests.", "result_schema": JSON{}}
		maps.Copy(arguments, more)
		return arguments
	}
	retried := order(JSON{"max_attempts": 2})
	held := order(JSON{"not_before": time.Now().Add(24 * time.Hour).Format(time.RFC3339)})

	for _, arguments := range []JSON{retried, held, order(JSON{"priority": "high"})} {
		require.Equal(t, "unavailable", oldPlanner.Call("create_task", arguments).Code())
	}
	require.Equal(t, "unavailable", oldCoder.Call("claim_task", JSON{"any": true}).Code())
	require.Empty(t, planner.Call("list_tasks", JSON{}).OK().Strings("tasks.#.id"))

	retriedID := planner.Call("create_task", retried).OK().At("task.id")
	heldID := planner.Call("create_task", held).OK().At("task.id")
	leasedID := planner.Call("create_task", order(nil)).OK().At("task.id")
	leaseID := coder.Call("claim_task", JSON{"id": leasedID}).OK().At("lease_id")
	for _, id := range []string{retriedID, heldID, leasedID} {
		require.Equal(t, "internal_error", oldCoder.Complete(id, "7").Code())
	}
	require.Equal(t, "internal_error", oldCoder.Call("get_task", JSON{"id": heldID}).Code())
	failure := JSON{"id": retriedID, "reason": "Rate limited.", "retryable": true}
	require.Equal(t, "unavailable", oldCoder.Call("fail_task", failure).Code())

	coder.Call("complete_task", JSON{"id": leasedID, "result": 7, "lease_id": leaseID}).OK()
	oldPlanner.Task(leasedID).Has("task.result", "7")
}
