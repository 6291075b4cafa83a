package client

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// cannedResponse is a transport that gives every request the same response.
type cannedResponse struct {
	status int
	body   string
}

func (c cannedResponse) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: c.status, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

// recorder is a transport that writes down the last request, and answers like a tool and a route at once.
type recorder struct{ request string }

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	r.request = strings.TrimSpace(req.Method + " " + req.URL.RequestURI() + " " + string(body))
	return cannedResponse{200, `{"result":{"content":[{"text":"{}"}]}}`}.RoundTrip(req)
}

// requestFor returns the request with which a client that has this session calls an operation.
func requestFor[Input, Reply any](t *testing.T, session string, op api.Operation[Input, Reply], input Input) string {
	t.Helper()
	transport := &recorder{}
	_, err := Call(t.Context(), &Client{Origin: "http://relay.test", Session: session, Transport: transport}, op, input)
	require.NoError(t, err)
	return transport.request
}

func TestWhereTheInputsOfARouteGo(t *testing.T) {
	t.Parallel()
	const person = "session"
	require.Equal(t, `POST /api/v1/agents/a/shares/s/approve {"updated_at":"then"}`,
		requestFor(t, person, api.ApproveShareOp, api.ApproveShareInput{ID: "a", ShareID: "s", UpdatedAt: "then"}))
	require.Equal(t, `PUT /api/v1/agents/a/pools {"pools":[]}`,
		requestFor(t, person, api.SetPoolsOp, api.SetPoolsInput{ID: "a", Pools: []string{}}))
	require.Equal(t, `GET /api/v1/tasks?cursor=a%26b&limit=5`,
		requestFor(t, person, api.ListWorkspaceTasksOp, api.ListWorkspaceTasksInput{Cursor: "a&b", Limit: new(5)}))
	require.Equal(t, `DELETE /api/v1/tasks/..%2Fagents%3F`,
		requestFor(t, person, api.DeleteTaskOp, api.DeleteTaskInput{ID: "../agents?"}))
	require.Equal(t, `POST /api/v1/watcher/poll?peek=true`,
		requestFor(t, "", api.PollWakesOp, api.PollWakesInput{Peek: new(true)}))
}

func TestAPersonUsesTheRouteAndAnAgentTheTool(t *testing.T) {
	t.Parallel()
	input := api.CancelTaskInput{ID: "t"}
	require.Equal(t, `POST /api/v1/tasks/t/cancel {}`, requestFor(t, "session", api.CancelTaskOp, input))
	require.Equal(t, `POST /api/mcp {"id":1,"jsonrpc":"2.0","method":"tools/call",`+
		`"params":{"arguments":{"id":"t"},"name":"cancel_task"}}`, requestFor(t, "", api.CancelTaskOp, input))
}
