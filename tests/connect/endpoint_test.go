package connect

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestANewEntryIsCompactAndAnExistingOneStays(t *testing.T) {
	t.Parallel()
	w, m := newWorkspace(t), newMachine(t)
	requireEndpoint := func(want string, flags ...string) {
		t.Helper()
		require.Contains(t, m.connect("claude", flags...), "from "+want+".")
		report, _ := m.finish(m.command(m.binary, "doctor"))
		require.Contains(t, report, "Claude Code uses "+want+"\n")
	}
	requireEndpoint("/api/mcp/compact", w.join("scout")...)
	require.Equal(t, "{}", m.textOfCall("claim_task"))
	requireEndpoint("/api/mcp/compact")
	requireEndpoint("/api/mcp", "--full")
	require.JSONEq(t, `{"task":null,"lease_id":null}`, m.textOfCall("claim_task"))
	requireEndpoint("/api/mcp")
	requireEndpoint("/api/mcp/compact", "--compact")
	m.succeed("disconnect", "claude")
	require.NotContains(t, m.read(".claude.json"), "replyslip")

	for _, path := range []string{"/api/mcp", "/api/mcp/compact"} {
		m.write(".claude.json", `{"mcpServers": {"replyslip": {"type": "http", "url": "`+w.URL+path+`"}}}`, 0o600)
		requireEndpoint(path)
	}
}

func TestARelayWithoutTheCompactEndpointIsCalledAtTheFullOne(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.keyFor(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/mcp" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{}"}]}}`)
	})
	m.connect("claude")
	require.NotContains(t, m.read(".claude.json"), "--compact")
	require.Contains(t, m.startBridge("--compact").call(1, "whoami", "{}"), `"result"`)
}

// textOfCall calls a tool through the bridge, as Claude Code's entry starts it.
func (m *machine) textOfCall(tool string) string {
	m.t.Helper()
	flags := m.server(".claude.json", "mcpServers")[2:]
	return gjson.Get(m.startBridge(flags...).call(1, tool, "{}"), "result.content.0.text").String()
}
