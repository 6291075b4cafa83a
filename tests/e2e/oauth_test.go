package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
)

func TestOnlyAClientWithoutAKeyIsLedToOAuth(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	visitor := relay.Visitor()
	for _, path := range []string{"/api/mcp", "/api/mcp/compact"} {
		for _, client := range []rt.Caller{visitor, visitor.WithBearer("rso_expired")} {
			challenge := client.Do("POST "+path, JSON{}).Is(401, "invalid_token").Header.Get("WWW-Authenticate")
			require.Contains(t, challenge, `resource_metadata="`+relay.URL+resourceMetadataPath+path+`"`)
		}
		resource := visitor.Do("GET " + resourceMetadataPath + path).OK()
		require.Equal(t, relay.URL+path, resource.At("resource"))
		require.Equal(t, []string{relay.URL}, resource.Strings("authorization_servers"))
		require.Equal(t, relay.URL, visitor.Do("GET "+serverMetadataPath+path).OK().At("issuer"))
	}
	require.Equal(t, relay.URL, visitor.Do("GET "+resourceMetadataPath).OK().At("resource"))
	visitor.Do("GET "+resourceMetadataPath+"/api/v1/agents").Is(404, "not_found")

	for _, header := range []string{"Bearer rsk_wrong", "rsk_wrong", "Bearer ${RELAY_KEY}", "Bearer"} {
		withKey := visitor.With("Authorization", header)
		refused := withKey.RPC("ping", nil).Is(401, "invalid_token")
		require.NotContains(t, refused.Header.Get("WWW-Authenticate"), "resource_metadata", header)
		withKey.Do("GET "+serverMetadataPath).Is(404, "not_found")
	}
}

func TestAnotherSitesPageReachesOnlyOAuthsOwnEndpoints(t *testing.T) {
	t.Parallel()
	relay, owner, _, coder := pair(t)
	fromElsewhere := func(caller rt.Caller) rt.Caller {
		return caller.With("Origin", "https://app.example").With("Sec-Fetch-Site", "cross-site")
	}
	page := fromElsewhere(relay.Visitor())
	for _, path := range []string{"/oauth/register", "/oauth/token", "/oauth/revoke"} {
		preflight := page.Do("OPTIONS "+path).Is(204, "")
		require.Contains(t, preflight.Header.Get("Access-Control-Allow-Headers"), "Authorization")
		posted := page.Do("POST "+path, "{}")
		require.NotEqual(t, http.StatusForbidden, posted.Status, posted.Text)
		require.Equal(t, "*", posted.Header.Get("Access-Control-Allow-Origin"))
		require.Equal(t, "no-store", posted.Header.Get("Cache-Control"))
		page.Do("POST "+path, strings.Repeat("x", 16<<10+1)).Is(413, "invalid_request")
		page.Do("GET "+path).Is(405, "invalid_request")
	}

	consent := relay.ConsentPage(relay.RegisterApp("App", rt.AppRedirect).Query())
	approval := url.Values{"do": {"approve-client"}, "agent_id": {coder.ID}}
	fromElsewhere(owner.Caller).PostForm(consent, approval).Is(403, "cross_origin")
	require.Contains(t, owner.Do("GET "+consent).OK().Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}

func TestOnlyAMemberInABrowserConsentsAndOnlyForHerOwnAgent(t *testing.T) {
	t.Parallel()
	relay, owner, _, coder := pair(t)
	app := relay.RegisterApp("App", rt.AppRedirect)
	consent := relay.ConsentPage(app.Query())
	forCoder := url.Values{"do": {"approve-client"}, "agent_id": {coder.ID}}
	forNew := url.Values{"do": {"approve-client"}, "name": {"Assistant"}}
	for name, reply := range map[string]rt.Reply{
		"nobody":         relay.Visitor().PostForm(consent, forNew),
		"the agent":      coder.PostForm(consent, forCoder),
		"an API token":   owner.Token("owner").PostForm(consent, forNew),
		"a terminal":     owner.InTerminal().PostForm(consent, forNew),
		"a viewer":       owner.Teammate("viewer", "viewer").PostForm(consent, forNew),
		"another member": owner.Teammate("admin", "admin").PostForm(consent, forCoder),
	} {
		require.Contains(t, []int{303, 403, 404}, reply.Status, name)
		require.Empty(t, reply.Header.Get("Refresh"), name)
	}

	misdirected := app.Query()
	misdirected.Set("redirect_uri", "https://elsewhere.example/callback")
	shown := owner.Do("GET " + relay.ConsentPage(misdirected))
	require.Contains(t, shown.Text, "This app cannot connect")
	require.NotContains(t, shown.Text, `href="https://elsewhere.example`)

	// An app's own scheme must survive the template, and a refusal names the issuer too.
	native := relay.RegisterApp("Editor", "com.example.editor://oauth/callback")
	require.Regexp(t, `href="com.example.editor://oauth/callback\?[^"]*iss=`,
		owner.Do("GET "+relay.ConsentPage(native.Query())).OK().Text)

	back := owner.Approve(app, coder.ID)
	require.Equal(t, relay.URL, back.Get("iss"))
	require.Equal(t, app.Query().Get("state"), back.Get("state"))
}

func TestAnAccessTokenIsItsAgentOnOneOriginUntilItIsDisconnected(t *testing.T) {
	t.Parallel()
	const origin = "https://relay.example"
	relay := rt.Start(t, rt.Settings{"REPLYSLIP_URL": origin})
	owner := relay.SignIn("owner")
	coder := owner.Agent("Coder")
	connected := owner.Connect(coder)
	file := connected.NewFile("notes.txt", "Notes")
	signed := connected.Call("read_file", JSON{"id": file}).OK().At("download_url")
	require.NotEmpty(t, signed)

	requireStatus := func(replica *rt.Relay, want int) {
		t.Helper()
		app := connected.Via(replica)
		ping := JSON{"jsonrpc": "2.0", "id": 1, "method": "ping"}
		for name, reply := range map[string]rt.Reply{
			"MCP":         app.Do("POST /api/mcp", ping),
			"compact MCP": app.Do("POST /api/mcp/compact", ping),
			"a tool":      app.API("POST /tools/whoami", JSON{}),
			"a file":      app.API("GET /files/" + file),
			"its content": app.Download(file),
			"A2A":         app.With("A2A-Version", "1.0").Do("POST /a2a/Coder", listOfA2ATasks),
			"its URL":     replica.Visitor().Do("GET " + strings.TrimPrefix(signed, origin)),
		} {
			require.Equal(t, want, reply.Status, "%s: %s", name, reply.Text)
		}
		coder.Via(replica).Call("whoami", nil).OK()
	}
	requireStatus(relay, 200)
	connected.API("GET /agents").Is(401, "unauthorized")
	connected.API("POST /agents/"+coder.ID+"/keys").Is(401, "unauthorized")
	require.Equal(t, 303, connected.Do("GET /dashboard").Status)

	requireStatus(relay.Replica(rt.Settings{"REPLYSLIP_URL": "https://other.example"}), 401)
	off := relay.Replica(rt.Settings{"REPLYSLIP_OAUTH": "0"})
	requireStatus(off, 401)
	for _, route := range []string{"GET " + serverMetadataPath, "GET /oauth/authorize", "POST /oauth/token"} {
		off.Visitor().Do(route).Is(404, "not_found")
	}
	require.Contains(t, owner.Via(off).Do("GET "+relay.ConsentPage(connected.App.Query())).Text, "not offered here")

	terminal := newMachine(t, relay).with("REPLYSLIP_TOKEN",
		owner.API("POST /tokens", JSON{"name": "Script", "role": "member"}).OK().At("token.secret"))
	id := owner.API("GET /agents/" + coder.ID + "/connections").OK().At("connections.0.id")
	terminal.run("agent", "connections", "Coder").exits(0, id, "Test app")
	terminal.run("agent", "disconnect", "Coder", id).exits(0, "Disconnected Test app from Coder.")
	requireStatus(relay, 401)
	connected.App.Refresh(connected.RefreshToken).Is(400, "invalid_grant")
}
