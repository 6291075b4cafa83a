package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestAJobIsSentWatchedAndFollowedUp(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	coder := owner.Agent("Coder")
	b := signedInTab(t, relay, owner)

	// Kolkata is 5:30 ahead of UTC all year.
	start := relay.Now().Add(2 * time.Hour).Truncate(time.Minute).UTC()
	typedStart := start.Add(330 * time.Minute).Format("2006-01-02T15:04")
	b.open("/dashboard/new-task?to=Coder")
	b.fill("Title", "Rebuild the search index")
	b.toggle("Deadline and more")
	b.value(`document.querySelector("[name=not_before]").value = "` + typedStart + `"`)
	b.fill("Time zone", "Asia/Kolkata")
	b.fill("Priority", "Urgent")
	b.fill("Attempts", "11")
	b.fill("Seconds before a retry", "600")
	b.press("Send task")
	b.sees("“Attempts” must be")
	b.audit("job-new-task")
	b.fill("Attempts", "2")
	b.press("Send task")
	b.sees("Urgent priority", "Held back until its time", "1 of 2")
	sent := owner.API("GET /tasks")
	require.WithinDuration(t, start, must(time.Parse(time.RFC3339, sent.At("tasks.0.not_before"))), 0)
	id := sent.At("tasks.0.id")

	// claim moves the clock past a hold, and takes the task.
	claim := func() string {
		relay.Advance(3 * time.Hour)
		var leaseID string
		rt.Eventually(t, "the task is on offer", func() bool {
			leaseID = coder.Call("claim_task", JSON{"any": true}).OK().At("lease_id")
			return leaseID != ""
		})
		return leaseID
	}
	fail := func(leaseID, reason string) {
		coder.Call("fail_task", JSON{"id": id, "lease_id": leaseID, "reason": reason, "retryable": true}).OK()
	}
	coder.Call("claim_task", JSON{"id": id, "lease_id": claim(), "release": true}).OK()
	b.sees("Coder gave it back")
	fail(claim(), "The database <b>refused</b> the connection.")
	b.sees("Waiting for the next attempt", "Coder failed attempt 1", "The database <b>refused</b> the connection.")

	leaseID := claim()
	coder.Call("report_progress", JSON{"id": id, "note": "Indexing the orders", "percent": 40}).OK()
	b.sees("Progress: 40%", "Indexing the orders", "2 of 2")
	b.audit("job-task")
	b.open("/dashboard/tasks")
	b.sees("Urgent priority", "attempt 2 of 2", "40% · Indexing the orders")
	b.audit("job-tasks")

	fail(leaseID, "The disk is full.")
	b.press("Rebuild the search index")
	b.sees("Failed: attempts exhausted", "The disk is full.")
	b.lacks("Indexing the orders")
	b.press("Send again")
	b.holds("max_attempts", "2")
	b.holds("priority", "urgent")
	b.holds("not_before", "")
	b.press("The earlier task")
	b.press("Follow up")
	b.fill("Title", "Free some space")
	b.audit("job-follow-up")
	b.press("Send task")
	b.sees("It follows:", "Rebuild the search index")
	b.lacks("priority")
	b.press("Rebuild the search index")
	b.sees("It is followed by:", "Free some space")
	b.audit("job-chain")
}

func TestAPersonAnswersAHeldTaskOnlyOnceItHasStarted(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	id := titled(owner.Agent("Planner"), "person:owner", "Approve the release", JSON{
		"result_schema": JSON{"type": "boolean"},
		"not_before":    relay.Now().Add(time.Hour).Format(time.RFC3339),
	})
	require.NotContains(t, owner.Do("GET /dashboard/tasks/"+id).Is(http.StatusOK, "").Text, "Answer it")

	b := signedInTab(t, relay, owner)
	b.open("/dashboard/inbox/" + id)
	b.sees("This task has not started yet")
	b.lacks("A form from")
	relay.Advance(2 * time.Hour)
	b.press("Yes")
	b.sees("You answered this")
}
