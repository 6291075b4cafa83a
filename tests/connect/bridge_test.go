package connect

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	"github.com/replyslip-go/replyslip/tests/relaytest"
)

// pipe is a running bridge.
type pipe struct {
	*proc.Process
	t  *testing.T
	in io.WriteCloser
}

func (m *machine) startBridge(flags ...string) pipe {
	m.t.Helper()
	cmd := m.command(m.binary, append([]string{"bridge"}, flags...)...)
	in, err := cmd.StdinPipe()
	require.NoError(m.t, err)
	process, err := proc.Start(cmd, &proc.Transcript{})
	require.NoError(m.t, err)
	m.t.Cleanup(func() {
		in.Close()
		require.Zero(m.t, process.Wait())
	})
	return pipe{process, m.t, in}
}

// call returns the line that answers a tool call.
func (p pipe) call(id int, tool, arguments string) string {
	p.t.Helper()
	fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\r\n", id,
		tool, arguments)
	match, err := p.Await(fmt.Sprintf(`.*"id":%d,.*\n`, id))
	require.NoError(p.t, err)
	return match[0]
}

// keyFor gives the machine an agent whose relay is a stand-in.
func (m *machine) keyFor(handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	m.t.Cleanup(server.Close)
	m.write(".replyslip/agents/scout.json", `{"api_key": "rsk_test", "relay_url": "`+server.URL+`"}`, 0o600)
}

func TestBridgeServesOldAndNewProtocols(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	m := newMachine(t)
	m.register(w, "scout")
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		transport := &mcp.CommandTransport{Command: m.command(m.binary, "bridge")}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
			Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
		require.NoError(t, err)
		require.Equal(t, version, session.InitializeResult().ProtocolVersion)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})
		require.NoError(t, err)
		require.Contains(t, result.Content[0].(*mcp.TextContent).Text, `"scout"`)
		require.NoError(t, session.Close())
	}
}

func TestBridgeKeepsDigitsAndOutlivesARelayRestart(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	m := newMachine(t)
	m.register(w, "scout")
	planner := w.owner.Agent("planner")
	bridge := m.startBridge()
	task := planner.Send(relaytest.Agent{Name: "scout"}, `{"type":"object"}`)

	w.Stop()
	require.Contains(t, bridge.call(1, "whoami", "{}"), "cannot reach the relay at "+w.URL)
	w.Restart()
	fmt.Fprintln(bridge.in, "\nnot JSON")
	bridge.call(2, "complete_task", `{"id":"`+task+`","result":{"n":12345678901234567891}}`)

	require.Equal(t, "12345678901234567891", planner.Task(task).Get("task.result.n").Raw)
	require.Contains(t, bridge.Output.String(), "-32700")
}

func TestBridgeExplainsARefusedKey(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	m := newMachine(t)
	m.write(".replyslip/agents/scout.json", `{"api_key": "rsk_revoked", "mcp_url": "`+w.URL+`/api/mcp"}`, 0o600)
	require.Contains(t, m.startBridge().call(1, "whoami", "{}"), "refused scout (HTTP 401)")
}

func TestBridgeFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	elsewhere := relaytest.NewReceiver(t)
	m := newMachine(t)
	m.keyFor(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	require.Contains(t, m.startBridge().call(1, "whoami", "{}"), "redirects to")
	require.Zero(t, elsewhere.Unread())
}

func TestALongCallStreamsBlocksNoOtherAndCanBeCanceled(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	log := &proc.Transcript{}
	m.keyFor(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // a server notices a hang-up only after the body
		w.Header().Set("Content-Type", "text/event-stream")
		if r.Header.Get("Mcp-Name") == "quick" {
			fmt.Fprint(w, "event: message\ndata: {\"id\":2,\"result\":{}}\n\n")
			return
		}
		fmt.Fprint(w, "data: {\"method\":\"notifications/progress\"}\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		fmt.Fprint(log, "hung up")
	})
	bridge := m.startBridge()

	fmt.Fprintln(bridge.in, `{"id":"slow","method":"tools/call","params":{"name":"slow"}}`)
	_, err := bridge.Await("notifications/progress")
	require.NoError(t, err)
	bridge.call(2, "quick", "{}")
	fmt.Fprintln(bridge.in, `{"method":"notifications/cancelled","params":{"requestId":"slow"}}`)

	_, err = log.Await("hung up", 0)
	require.NoError(t, err)
	require.NotContains(t, bridge.Output.String(), "slow")
}
