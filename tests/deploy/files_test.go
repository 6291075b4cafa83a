package deploy

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheReleaseNeverDropsFiles(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	u.migrate()
	today := u.startNew()
	withOldTasks := u.startWithNew("auth", "dispatcher", "gateway")
	owner := today.SignIn("patchers")
	planner := owner.Agent("Planner")
	coder := owner.Agent("Coder")
	order := JSON{
		"to":            "Coder",
		"title":         "Fix it",
		"description":   "Send a patch.",
		"result_schema": JSON{"type": "boolean"},
		"files":         []string{planner.NewFile("bug.txt", "It fails.")},
		"expect_files":  []string{"*.diff"},
	}
	require.Equal(t, "unavailable", agentVia(planner, withOldTasks).Call("create_task", order).Code())
	require.Empty(t, coder.Call("list_tasks", JSON{}).OK().Strings("tasks.#.id"))

	id := planner.Call("create_task", order).OK().At("task.id")
	patched := JSON{"id": id, "result": true, "files": []string{coder.NewFile("fix.diff", "+fixed")}}
	oldCoder := agentVia(coder, withOldTasks)
	require.Equal(t, "internal_error", oldCoder.Complete(id, "true").Code())
	require.Equal(t, "unavailable", oldCoder.Call("complete_task", patched).Code())
	coder.Call("complete_task", patched).OK().Has("task.result_files.0.name", `"fix.diff"`)
}
