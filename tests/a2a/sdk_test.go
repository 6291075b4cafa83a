package a2a_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestTheJavaScriptSDKPassesATask(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(proc.Root(), "tests", "clients", "a2a")
	_, err := os.Stat(filepath.Join(dir, "node_modules"))
	rt.Needs(t, err == nil, "Node 20 and the JavaScript SDK, which make test-a2a installs")

	for _, binding := range []string{"JSONRPC", "HTTP+JSON"} {
		t.Run(binding, func(t *testing.T) {
			t.Parallel()
			relay := rt.Start(t)
			owner := relay.SignIn("owner")
			coder := owner.Agent("Coder")
			receiver := rt.NewReceiver(t)
			node := proc.Command(t.TempDir(), rt.Settings{"AGENT_KEY": owner.Agent("Planner").Key},
				"node", filepath.Join(dir, "review.mjs"), relay.URL+"/a2a/Coder", binding, receiver.URL)

			output, ok := runBeside(t, node, coder, func(task rt.Reply) {
				id := task.Has("task.input", `{"number":7}`).At("task.id")
				if task.At("task.answers.0.answer") == "main" {
					coder.Complete(id, `{"verdict":"approve"}`).OK()
					return
				}
				coder.Call("ask", rt.JSON{"id": id, "question": "Against which branch?"}).OK()
			})
			require.True(t, ok, output)
			require.JSONEq(t, `{"verdict":"approve"}`, gjson.Get(output, "artifacts.0.parts.0.data").Raw, output)

			pushed := receiver.Next()
			for pushed.At("statusUpdate.status.state") != "TASK_STATE_COMPLETED" {
				pushed = receiver.Next()
			}
			require.Equal(t, gjson.Get(output, "id").String(), pushed.At("statusUpdate.taskId"))
			require.Equal(t, "a-review", pushed.At("statusUpdate.contextId"))
			require.Equal(t, "Bearer a-push-key", pushed.Header.Get("Authorization"))
			require.NotRegexp(t, "a-push-key|a-push-token", relay.Log.String())
		})
	}
}
