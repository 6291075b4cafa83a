package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestA2ANamesTheMistakeInACallTypedByHand(t *testing.T) {
	t.Parallel()
	owner := rt.Start(t).SignIn("owner")
	planner := owner.Agent("Planner")
	owner.Agent("Coder")
	planner.A2A("Coder", "SendMessage", rt.A2AMessage("", rt.JSON{"text": "Why?"})).OK()

	brokenFile := rt.A2AMessage("", rt.JSON{"raw": "!!"})
	for _, mistake := range []struct {
		route  string
		body   []any
		status int
		says   string
	}{
		{"GET /a2a/Coder", nil, http.StatusOK, "agent-card.json"},
		{"GET /a2a/Coder/nothing", nil, http.StatusNotFound, "POST message:send"},
		{"GET /a2a/Coder/message:send", nil, http.StatusMethodNotAllowed, "POST message:send"},
		{"GET /a2a/Coder/tasks?pageSize=few", nil, http.StatusBadRequest, "take a number"},
		{"GET /a2a/Coder/tasks?status=done", nil, http.StatusBadRequest, "TASK_STATE_COMPLETED"},
		{"POST /a2a/Coder/message:send", []any{`{"message": {},}`}, http.StatusBadRequest, "a trailing comma"},
		{"POST /a2a/Coder/message:stream", []any{brokenFile}, http.StatusBadRequest, "base64"},
	} {
		reply := planner.Do(mistake.route, mistake.body...)
		require.Equal(t, mistake.status, reply.Status, mistake.route)
		require.Contains(t, reply.At("error.message"), mistake.says, mistake.route)
	}

	planner.A2A("Coder", "ListTasks", rt.JSON{"status": "done"}).Has("error.code", "-32602")
	for _, status := range []string{"TASK_STATE_SUBMITTED", "TASK_STATE_UNSPECIFIED", "UNRECOGNIZED"} {
		planner.A2A("Coder", "ListTasks", rt.JSON{"status": status}).Has("result.totalSize", "1")
	}
	withoutParams := rt.JSON{"jsonrpc": "2.0", "id": 1, "method": "ListTasks"}
	planner.Do("POST /a2a/Coder", withoutParams).Has("result.totalSize", "1")
}
