package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/service"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestRESTErrors(t *testing.T) {
	t.Parallel()
	_, owner, _, _ := pair(t)
	owner.API("POST /agents").Is(415, "unsupported_media_type")
	owner.With("Content-Type", "application/x-www-form-urlencoded").API("POST /agents", `{"name":"A"}`).
		Is(415, "unsupported_media_type")
	for _, body := range []string{"", "{", `{"name":"A"} x`, "{\"name\":\"\xe9\"}", strings.Repeat("[", 50_000)} {
		owner.API("POST /agents", body).Is(400, "invalid_json")
	}
	for _, body := range []string{
		"[]", "null", "{}", `{"name":"A","name":"B"}`, `{"name":"A","description":"\u0000"}`,
	} {
		owner.API("POST /agents", body).Is(400, "validation_error")
	}
	owner.API("POST /agents", JSON{"name": 1, "description": true}).
		Has("error.details",
			`{"issues":[{"path":"name","message":"must be a string"},
				{"path":"description","message":"must be a string"}]}`)
	owner.Lenient().With("Content-Type", "Application/JSON; charset=utf-8").
		API("POST /agents/", "\uFEFF{\r\n\"name\": \"A\"\r\n}\r\n").Is(201, "")

	owner.API("DELETE /agents").Is(405, "method_not_allowed")
	for _, path := range []string{"/api/v1", "/api/v1/", "/api/v1/nothing", "/.well-known/openid-configuration"} {
		owner.Do("GET "+path).Is(404, "not_found")
	}
	headers := owner.With("Grpc-Timeout", "1n").API("GET /agents").OK().Header
	require.Equal(t, "noindex, nofollow", headers.Get("X-Robots-Tag"))
	require.Equal(t, "no-store", headers.Get("Cache-Control"))
	require.Empty(t, headers.Get("Grpc-Metadata-Content-Type"))
}

func TestOtherSitesCannotUseABrowser(t *testing.T) {
	t.Parallel()
	relay, owner, planner, _ := pair(t)
	owner.With("Origin", "https://other.example").API("POST /join-codes").Is(403, "cross_origin")
	owner.With("Sec-Fetch-Site", "same-site").API("POST /join-codes").Is(403, "cross_origin")
	planner.With("Origin", "https://other.example").Call("whoami", nil).Is(403, "cross_origin")
	owner.With("Origin", relay.URL).API("POST /join-codes").OK()
	planner.With("Host", "rebound.example").Call("whoami", nil).Is(403, "unknown_host")
	planner.With("Host", "localhost:3000").Call("whoami", nil).OK()
}

func TestTheOriginThatIsHandedOut(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	joined := 0
	origin := func(caller rt.Caller) string {
		joined++
		proxied := caller.With("X-Forwarded-Proto", "https").With("X-Forwarded-Host", "proxy.example, inner")
		return proxied.WithBearer(owner.JoinCode()).API("POST /agents/register", JSON{"name": fmt.Sprint("A", joined)}).
			OK().At("mcp.url")
	}
	require.Equal(t, relay.URL+"/api/mcp", origin(relay.Visitor()))
	require.Equal(t, "https://proxy.example/api/mcp",
		origin(relay.Replica(rt.Settings{"REPLYSLIP_TRUSTED_PROXIES": "::1, 127.0.0.0/8"}).Visitor()))

	public := relay.Replica(rt.Settings{"REPLYSLIP_URL": "HTTPS://Relay.example/\r"})
	require.Equal(t, "https://relay.example/api/mcp", origin(public.Visitor().With("Host", "relay.example")))
	require.Contains(t, verify(public, "owner@example.com",
		public.RequestCode("owner@example.com")).Header.Get("Set-Cookie"), "; Secure")
}

func TestTheMCPTransport(t *testing.T) {
	t.Parallel()
	relay, _, planner, _ := pair(t)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		hello := planner.RPC("initialize", JSON{
			"protocolVersion": version,
			"capabilities":    JSON{},
			"clientInfo":      JSON{"name": "test", "version": "1"},
		}).
			Has("result.protocolVersion", quoted(version)).
			Has("result.serverInfo", `{"name":"replyslip","version":"`+service.Version+`"}`)
		require.Empty(t, hello.Header.Get("Mcp-Session-Id"))
		require.InDelta(t, 1024, len(hello.At("result.instructions")), 1000,
			"set, and within the 2 KB that clients keep")
	}
	planner.With("Mcp-Session-Id", "stale").With("Accept", "application/json").Call("whoami", nil).OK()
	require.Equal(t, "content", planner.RPC("tools/call", JSON{"name": "whoami"}).Keys("result"))
	planner.Do("POST /api/mcp/", JSON{"jsonrpc": "2.0", "id": 1, "method": "ping"}).OK()
	planner.Do("POST /api/mcp", "\uFEFF"+`{"jsonrpc":"2.0","id":1,"method":"ping"}`).OK()
	var batch []JSON
	for id := range 9 {
		batch = append(batch, JSON{"jsonrpc": "2.0", "id": id, "method": "ping"})
	}
	planner.Do("POST /api/mcp", batch[:8]).Has("#", "8")
	planner.Do("POST /api/mcp", batch).Is(413, "too_large")
	require.Contains(t, relay.Visitor().WithBearer("rjc_x").Do("GET /api/mcp").Text, "That is a join code")
	require.Equal(t, 405, planner.Do("GET /api/mcp").Status)
	require.Equal(t, 405, planner.Do("DELETE /api/mcp").Status)

	refused := relay.Visitor().WithBearer("rsk_wrong").Do("GET /api/mcp").Is(401, "invalid_token")
	require.Contains(t, refused.At("error_description"), "Authorization: Bearer rsk_")
	require.Equal(t, `Bearer error="invalid_token", error_description="`+refused.At("error_description")+`"`,
		refused.Header.Get("WWW-Authenticate"))
}

func TestToolSchemasSuitEveryClient(t *testing.T) {
	t.Parallel()
	_, _, planner, _ := pair(t)
	list := planner.RPC("tools/list", nil).OK()
	require.LessOrEqual(t, len(list.Text), 24_000)
	require.ElementsMatch(t, []string{
		"get_agent_card", "get_task", "list_agents", "list_guest_shares", "list_messages",
		"list_tasks", "list_templates", "read_file", "wait", "whoami",
	},
		list.Strings("result.tools.#(annotations.readOnlyHint==true)#.name"))
	require.ElementsMatch(t, []string{
		"answer_task", "ask", "claim_task", "complete_task", "create_task", "create_task_group",
		"put_file", "report_progress", "send_message",
	},
		list.Strings("result.tools.#(annotations.destructiveHint==false)#.name"))
	for _, tool := range list.Get("result.tools").Array() {
		name := tool.Get("name").Str
		schema := tool.Get("inputSchema")
		hints := tool.Get("annotations")
		require.NotEqual(t, hints.Get("readOnlyHint").Bool(), hints.Get("destructiveHint").Exists(), name)
		require.Regexp(t, `^[a-z_]+$`, name)
		require.LessOrEqual(t, len("mcp__replyslip__"+name), 63)
		require.InDelta(t, 1024, len(tool.Get("description").Str), 1000, name)
		require.False(t, tool.Get("outputSchema").Exists(), name)
		require.Equal(t, "object", schema.Get("type").Str, name)
		require.NotRegexp(t, `"(anyOf|oneOf|allOf|\$ref)":`, schema.Raw, name)
		for _, required := range schema.Get("required").Array() {
			require.Contains(t, schema.Get("properties").Map(), required.Str, name)
		}
		for argument, property := range schema.Get("properties").Map() {
			require.NotEmpty(t, property.Get("description").Str, "%s.%s", name, argument)
			require.False(t, property.Get("type").IsArray(), "%s.%s has a union type", name, argument)
			require.Equal(t, property.Get("type").Str == "array", property.Get("items").Exists(),
				"%s.%s", name, argument)
			isObject := property.Get("type").Str == "object"
			require.Equal(t, isObject, property.Get("additionalProperties").Bool(), "%s.%s", name, argument)
			if isObject || !property.Get("type").Exists() {
				require.True(t, schema.Get("additionalProperties").Bool(), "%s cannot be made strict", name)
			}
			requireEnforced(t, planner, tool, argument)
		}
	}
}

// requireEnforced holds what a schema promises of an argument to what the service does.
func requireEnforced(t *testing.T, agent rt.Agent, tool gjson.Result, argument string) {
	t.Helper()
	property := tool.Get("inputSchema.properties." + argument)
	// The cursor keeps a wait from waiting.
	refuses := func(value any) bool {
		return slices.Contains(agent.Call(tool.Get("name").Str,
			JSON{"cursor": "0_" + unknownID, argument: value}).Strings("details.issues.#.path"), argument)
	}
	where := tool.Get("name").Str + "." + argument
	if longest := int(property.Get("maxLength").Int()); longest > 0 {
		require.True(t, refuses(strings.Repeat("a", longest+1)) && !refuses(strings.Repeat("a", longest)), where)
	}
	if highest := property.Get("maximum").Int(); highest > 0 {
		lowest := property.Get("minimum").Int()
		// 0 can mean that the argument is not given.
		tooLow := cmp.Or(lowest-1, -1)
		require.True(t, refuses(highest+1) && refuses(tooLow) && !refuses(highest) && !refuses(lowest), where)
	}
	for _, choice := range property.Get("enum").Array() {
		require.True(t, refuses("other") && !refuses(choice.Str), where)
	}
}
