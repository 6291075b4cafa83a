package oauth

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	refreshed = "200 POST /oauth/token refresh_token"
	mcpRemote = "tests/clients/oauth/node_modules/.bin/mcp-remote"
)

func TestTheTypeScriptSDKSignsInRefreshesAndIsDisconnected(t *testing.T) {
	t.Parallel()
	for major, path := range map[string]string{"1": "/api/mcp", "2": "/api/mcp/compact"} {
		t.Run(major, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			b := newBrowser(t, s)
			script := filepath.Join(installed(t, "tests/clients/typescript/node_modules"), "..", "oauth.mjs")
			sdk := newMachine(t, nil).start(filepath.Join(nodeDir(t), "node"), script, major, s.URL+path)
			whoami := func(label string) string {
				sdk.say(label)
				return sdk.await(label + `: (.*)\n`)
			}

			b.open(sdk.await(authorizationRequest))
			b.signIn()
			b.approveAs("Assistant")
			require.Contains(t, whoami("at first"), "Assistant")

			s.expireToken(t)
			require.Contains(t, whoami("later"), "Assistant")
			require.Contains(t, s.traffic.String(), refreshed)

			connections := "/agents/" + s.owner.API("GET /agents").OK().At("agents.0.id") + "/connections"
			id := s.owner.API("GET " + connections).OK().At("connections.0.id")
			s.owner.API("DELETE " + connections + "/" + id).OK()
			require.Equal(t, "needs a new approval", whoami("disconnected"))
		})
	}
}

func TestMCPRemoteSignsInAndRefreshes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := signedInBrowser(t, s)
	remote := newMachine(t, nil).start(installed(t, mcpRemote), s.mcpURL(), "--enable-proxy")
	call := func(id int, method, params string) string {
		remote.say(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params))
		return remote.await(fmt.Sprintf(`(?m)^\{.*"id":%d[,}].*\n`, id))
	}
	const greeting = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`
	const whoami = `{"name":"whoami","arguments":{}}`

	b.open(remote.await(authorizationRequest))
	b.approveAs("Assistant")
	call(1, "initialize", greeting)
	require.Contains(t, call(2, "tools/call", whoami), "Assistant")

	s.expireToken(t)
	require.Contains(t, call(3, "tools/call", whoami), "Assistant")
	require.Contains(t, s.traffic.String(), refreshed)
}

func TestMCPRemoteWithAKeyDoesNotTurnToOAuth(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	key := s.owner.Agent("Coder").Key
	start := func(key string) program {
		header := "Authorization: Bearer " + key
		return newMachine(t, nil).start(installed(t, mcpRemote), s.mcpURL(), "--enable-proxy", "--header", header)
	}

	start(key).await("Proxy established")
	require.Equal(t, 1, start(unknownLike(key)).finish())
	require.NotContains(t, s.traffic.String(), "/oauth/")
}
