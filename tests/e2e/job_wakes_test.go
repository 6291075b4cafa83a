package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// The model test counts the wakes that are stored. These tests see them arrive, and see who in a pool gets them.

func TestAHeldAndRetriedTaskReachesOnlyItsRecipientUntilItEnds(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner, plannerHook := owner.WokenAgent("Planner")
	coder, coderHook := owner.WokenAgent("Coder")
	relay.StopClock()
	id := planner.Call("create_task", with(JSON{
		"not_before":          relay.Now().Add(time.Hour).Format(time.RFC3339),
		"max_attempts":        2,
		"retry_delay_seconds": 600,
	})).OK().At("task.id")
	require.Empty(t, wakesOf(relay, id))
	coder.Call("list_tasks", nil).Has("tasks", "[]")
	unread(coder).Has("timed_out", "true")

	relay.Pass(time.Hour)
	coderHook.Expect("task", id)
	coder.Call("report_progress", JSON{"id": id, "note": "Calling the API", "percent": 10}).OK()
	planner.Task(id).Has("progress.{note,percent}", `{"note":"Calling the API","percent":10}`)
	failure := JSON{"id": id, "reason": "Rate limited.", "retryable": true}
	coder.Call("fail_task", failure).Has("task.status", `"open"`)
	unread(planner).Has("timed_out", "true")
	unread(coder).Has("timed_out", "true")

	relay.Pass(12 * time.Minute)
	coderHook.Expect("task", id)
	unread(coder).Has("tasks.#.attempt", "[2]")
	coder.Call("fail_task", failure).Has("task.fail_code", `"attempts_exhausted"`)
	plannerHook.Expect("failure", id)
	require.Equal(t, []string{"Coder task", "Coder task", "Planner failure"}, wakesOf(relay, id))
}

func TestAPoolWakesAnotherMemberAfterAFailedAttempt(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder, tester := devPool(t)
	// Tester is the busier one, so only the failure can put it first.
	planner.Send(tester, anyObject)
	id := planner.Call("create_task", with(JSON{"to": "pool:dev", "max_attempts": 2, "retry_delay_seconds": 30})).
		OK().At("task.id")
	coder.Call("fail_task", JSON{"id": id, "reason": "R", "retryable": true}).OK()
	require.Equal(t, []string{"Coder task"}, wakesOf(relay, id))

	relay.Pass(34 * time.Second)
	require.Equal(t, []string{"Coder task", "Tester task"}, wakesOf(relay, id))
	coder.Call("claim_task", nil).Has("task", "null")
	relay.Pass(30 * time.Second)
	coder.Call("claim_task", nil).Has("task.{id,attempt}", `{"id":"`+id+`","attempt":2}`)
}
