package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Some models fill every argument of a tool, whether or not they mean it.
func TestPlaceholdersMakeNoJobOfATask(t *testing.T) {
	t.Parallel()
	_, owner, planner, coder := pair(t)
	sent := planner.Call("create_task", JSON{
		"to": coder.Name, "title": "T", "description": "D", "result_schema": JSON{},
		"max_attempts": 0, "retry_delay_seconds": 0, "priority": "", "not_before": "", "follows": "",
	}).OK()
	jobMembers := []string{"max_attempts", "retry_delay_seconds", "attempt", "priority", "not_before", "follows"}
	for _, member := range jobMembers {
		require.False(t, sent.Get("task."+member).Exists(), member)
	}

	id := sent.At("task.id")
	lease := coder.Call("claim_task", JSON{
		"id": id, "lease_id": "", "lease_seconds": 0, "any": false, "release": false, "delay_seconds": 0,
	}).OK().At("lease_id")
	report := JSON{"id": id, "note": "Starting", "percent": 0, "lease_id": ""}
	coder.Call("report_progress", report).OK().Has("cancelled", "false")
	owner.API("GET /tasks/"+id).OK().Has("progress.note", `"Starting"`)

	coder.Call("fail_task", JSON{"id": id, "reason": "R", "retryable": false, "lease_id": lease}).OK().
		Has("task.fail_code", `"declined"`)
	coder.Call("report_progress", report).OK().Has("cancelled", "true")
}
