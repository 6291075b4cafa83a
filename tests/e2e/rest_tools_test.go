package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestAToolGivesTheSameReplyOnRESTAsOnMCP(t *testing.T) {
	t.Parallel()
	_, _, planner, coder := pair(t)
	sent := planner.Tool("create_task", with(JSON{"title": "<é\u2028>"})).Is(http.StatusOK, "")
	id := sent.At("task.id")
	planner.Tool("create_task", with(JSON{"description": strings.Repeat("long ", 600)})).OK()
	const exact = `{"z":12345678901234567890123,"a":1.10}`
	done := coder.Tool("complete_task", JSON{"id": id, "result": Raw(exact)}).OK()
	require.Equal(t, exact, done.Get("task.result").Raw)
	planner.Task(id)

	for _, c := range []struct {
		tool      string
		arguments JSON
		shows     string
	}{
		{"get_task", JSON{"id": id}, `"status":"done"`},
		{"get_task", JSON{"id": id, "result_offset": 0}, `"next_offset":null`},
		{"get_task", JSON{"id": id, "colour": "red"}, `"warnings":[`},
		{"list_tasks", JSON{"page_bytes": "1024", "status": ""}, `"next_cursor":"`},
		{"wait", JSON{"task_ids": []string{id}}, `"next_cursor":null`},
	} {
		byREST := planner.Lenient().Tool(c.tool, c.arguments).OK()
		require.Equal(t, planner.Call(c.tool, c.arguments).Text, byREST.Text)
		require.Contains(t, byREST.Text, c.shows)
	}
	planner.API("POST /tools/whoami").Is(http.StatusOK, "")
}

func TestAToolsRefusalHasItsStatusOnREST(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t)
	id := planner.Send(coder, anyObject)

	misspelt := planner.Tool("get_task", JSON{"task_id": id}).Is(http.StatusBadRequest, "validation_error")
	require.Contains(t, misspelt.At("warnings.0"), "Did you mean id?")
	planner.Tool("get_task", JSON{"id": unknownID}).Is(http.StatusNotFound, "not_found")
	planner.Tool("get_tasks", JSON{}).Is(http.StatusNotFound, "unknown_tool")
	planner.API("GET /tools/whoami").Is(http.StatusMethodNotAllowed, "method_not_allowed")
	planner.API("POST /tools/wait?timeout_seconds=0").Is(http.StatusBadRequest, "validation_error")
	planner.Tool("whoami", "{").Is(http.StatusBadRequest, "invalid_json")
	planner.Tool("whoami", "7").Is(http.StatusBadRequest, "validation_error")
	planner.Tool("whoami", strings.Repeat(" ", 4<<20+1)).Is(http.StatusRequestEntityTooLarge, "too_large")
	planner.With("Content-Type", "text/plain").Tool("whoami", "{}").
		Is(http.StatusUnsupportedMediaType, "unsupported_media_type")

	stranger := relay.Visitor().Tool("get_tasks", "{").Is(http.StatusUnauthorized, "unauthorized")
	require.Contains(t, stranger.Header.Get("WWW-Authenticate"), "Bearer")

	planner.Tool("cancel_task", JSON{"id": id}).OK()
	late := coder.Tool("complete_task", JSON{"id": id, "result": JSON{}}).Is(http.StatusConflict, "task_closed")
	byMCP := coder.Complete(id, `{}`)
	late.Has("error.message", byMCP.Get("message").Raw).Has("error.details", byMCP.Get("details").Raw)
}

func TestAToolOnRESTTakesAnAccessToken(t *testing.T) {
	t.Parallel()
	_, owner, planner, _ := pair(t)
	owner.Connect(planner).Tool("whoami", JSON{}).OK().Has("name", `"Planner"`)
}

func TestAHeldCallOnRESTEndsWithItsNewsOrItsKey(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t)
	answered := holdWait(t, relay, owner, planner, func() rt.Reply {
		return planner.Tool("create_task", with(JSON{"wait_seconds": 50}))
	})
	coder.Complete(unread(coder).At("tasks.0.id"), `{"ok":1}`).OK()
	(<-answered).OK().Has("task.result", `{"ok":1}`)
	require.Zero(t, unreadCount(planner))

	key := owner.API("POST /agents/" + coder.ID + "/keys").OK()
	answered = holdWait(t, relay, owner, coder, func() rt.Reply {
		return relay.Visitor().WithBearer(key.At("key.secret")).Tool("wait", JSON{})
	})
	owner.API("POST /agents/" + coder.ID + "/keys/" + key.At("key.id") + "/revoke").OK()
	id := planner.Send(coder, anyObject)
	refused := (<-answered).Is(http.StatusUnauthorized, "unauthorized")
	require.NotContains(t, refused.Text, id)
	require.Contains(t, refused.Header.Get("WWW-Authenticate"), "Bearer")
}
