package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func register(relay *rt.Relay, code string, body any) rt.Reply {
	return relay.Visitor().WithBearer(code).Lenient().API("POST /agents/register", body)
}

func TestRegistering(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	created := owner.API("POST /join-codes").Is(201, "").Has("join_code.status", `"pending"`)
	code := created.At("join_code.secret")
	require.Regexp(t, `^rjc_[\w-]{43}$`, code)
	require.Equal(t, code[:12], created.At("join_code.prefix"))
	require.Equal(t, 24*time.Hour,
		created.Get("join_code.expires_at").Time().Sub(created.Get("join_code.created_at").Time()))

	// The refusals come in this order, and none spends the code.
	owner.Agent("Taken")
	badHook := JSON{"url": "ftp://example.com", "auth": JSON{"type": "none"}}
	relay.Visitor().API("POST /agents/register", "{").Is(401, "invalid_join_code")
	register(relay, "rjc_unknown", JSON{"name": "1", "webhook": JSON{"url": 7}}).
		Is(400, "validation_error").
		Has("error.details.issues.0.path", `"webhook.url"`)
	register(relay, "rjc_unknown", JSON{"name": "1"}).Is(400, "invalid_name")
	register(relay, "rjc_unknown", JSON{"name": "Taken", "webhook": badHook}).Is(401, "invalid_join_code")
	register(relay, code, JSON{"name": "Taken", "webhook": badHook}).Is(400, "invalid_webhook_url")
	register(relay, code, JSON{
		"name":    "Taken",
		"webhook": JSON{"url": "https://example.com", "auth": JSON{"type": "hmac"}},
	}).Is(400, "secret_required")
	register(relay, code, JSON{"name": "Taken"}).Is(409, "name_taken")

	reply := register(relay, code, JSON{"name": "taken", "description": "  ", "unknown": true}).Is(201, "").
		Has("agent.description", "null").Has("agent.delivery.mode", `"none"`).
		Has("mcp", `{"url":"`+relay.URL+`/api/mcp","transport":"http","header":"Bearer <api_key>"}`).
		Has("docs.skill", quoted(relay.URL+"/skill.md"))
	require.Equal(t,
		"id name description created_at revoked_at shared delivery pools templates accepts_from member paused "+
			"daily_send_cap",
		reply.Keys("agent"))
	require.Regexp(t, `^rsk_[\w-]{43}$`, reply.At("api_key"))
	require.Equal(t, 1, strings.Count(reply.Text, reply.At("api_key")))
	register(relay, code, JSON{"name": "Second"}).Is(401, "join_code_used")

	listed := owner.API("GET /join-codes").OK().
		Has("join_codes.1.status", `"consumed"`).
		Has("join_codes.1.consumed_by_agent_id", quoted(reply.At("agent.id")))
	require.Equal(t, "id prefix expires_at created_at revoked_at consumed_at consumed_by_agent_id status member",
		listed.Keys("join_codes.1"))
}

func TestJoinCodesEnd(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	for _, hours := range []any{0, 1.5, "1", 1e30} {
		owner.API("POST /join-codes", JSON{"expires_in_hours": hours}).Is(400, "validation_error")
	}
	first := owner.API("POST /join-codes", JSON{"expires_in_hours": 1}).OK()
	owner.API("POST /join-codes/"+first.At("join_code.id")+"/rotate").Is(201, "")
	register(relay, first.At("join_code.secret"), JSON{"name": "A"}).Is(401, "join_code_revoked")
	owner.API("POST /join-codes/"+first.At("join_code.id")+"/revoke").Is(409, "join_code_not_pending")

	second := owner.API("POST /join-codes").OK()
	owner.API("POST /join-codes/"+second.At("join_code.id")+"/revoke").Is(200, "").Has("join_code.status", `"revoked"`)
}

func TestKeysAndRevocation(t *testing.T) {
	t.Parallel()
	relay, owner, planner, _ := pair(t)
	owner.API("POST /agents", JSON{"name": "no spaces"}).Is(400, "invalid_name")
	owner.API("POST /agents", JSON{"name": "Planner"}).Is(409, "name_taken")
	path := "/agents/" + owner.API("POST /agents", JSON{"name": "Script", "description": " Runs nightly "}).
		Is(201, "").At("agent.id")
	owner.API("GET "+path+"/keys").Has("keys", "[]")

	created := owner.API("POST "+path+"/keys").Is(201, "")
	require.Equal(t, "id prefix created_at secret", created.Keys("key"))
	owner.API("GET "+path+"/keys").Has("keys.0.last_used_at", "null")
	script := relay.Visitor().With("Authorization", "bEARER  "+created.At("key.secret"))
	script.Call("whoami", nil).OK().
		Has("name", `"Script"`).
		Has("workspace_name", `"owner workspace"`).
		Has("delivery", `{"mode":"none"}`)
	keys := owner.API("GET " + path + "/keys")
	require.Equal(t, "id prefix created_at revoked_at last_used_at", keys.Keys("keys.0"))
	require.NotEmpty(t, keys.At("keys.0.last_used_at"))
	script.Call("list_agents", nil).
		Has("agents.#.name", `["Coder","Planner","Script"]`).
		Has("agents.#.you", "[false,false,true]").
		Has("agents.2.description", `"Runs nightly"`).Has("next_cursor", "null")

	revokedAt := owner.API("POST " + path + "/revoke").OK().At("agent.revoked_at")
	owner.API("POST "+path+"/revoke").Has("agent.revoked_at", quoted(revokedAt))
	owner.API("GET "+path+"/keys").Has("keys.0.revoked_at", quoted(revokedAt))
	script.Call("whoami", nil).Is(401, "invalid_token")
	planner.Offer("Script", anyObject).Refused("agent_not_found")
	planner.Call("list_agents", nil).Has("agents.#.name", `["Coder","Planner"]`)
	owner.API("POST "+path+"/keys").Is(409, "agent_revoked")
	owner.API("PUT "+path+"/delivery", JSON{"mode": "none"}).Is(409, "agent_revoked")
	owner.API("POST "+path+"/test-wake").Is(409, "agent_revoked")

	successor := owner.Agent("Script")
	planner.Offer("Script", anyObject).OK().Has("task.to_agent_id", quoted(successor.ID))
	owner.API("GET /agents").Has("agents.#.name", `["Script","Script","Coder","Planner"]`)
}

func TestAgentsArePaged(t *testing.T) {
	t.Parallel()
	_, owner, planner, _ := pair(t)
	for i := range 120 {
		owner.API("POST /agents", JSON{"name": fmt.Sprintf("Worker%03d", i)}).OK()
	}
	require.Len(t, readAll(t, planner, "list_agents", JSON{}, "agents.#.name", 32<<10), 122)
	require.Len(t, readAll(t, planner, "list_agents", JSON{"page_bytes": 2000}, "agents.#.name", 2000), 122)

	whole := owner.API("GET /agents").Has("agents.#", "122").Has("next_cursor", "null")
	first := owner.API("GET /agents?limit=61").Has("agents.#", "61")
	second := owner.API("GET /agents?limit=61&cursor="+first.At("next_cursor")).Has("next_cursor", "null")
	paged := append(first.Strings("agents.#.id"), second.Strings("agents.#.id")...)
	require.Equal(t, whole.Strings("agents.#.id"), paged)
}

func TestAnAgentSaysWhatItDoes(t *testing.T) {
	t.Parallel()
	_, owner, planner, coder := pair(t)
	path := "/agents/" + coder.ID
	describe := func(body JSON) rt.Reply { return owner.API("PATCH "+path, body) }
	require.Contains(t, describe(JSON{"templates": []string{"review"}}).Is(400, "validation_error").Text, "none yet")
	for _, name := range []string{"review", "fix"} {
		owner.API("POST /templates", JSON{"name": name, "description": "D", "result_schema": JSON{}}).OK()
	}

	refused := describe(JSON{"paused": true, "templates": []string{"fix", "reviw"}}).
		Is(400, "validation_error").
		Has("error.details.issues.0.path", `"templates.1"`)
	require.Contains(t, refused.At("error.message"),
		`"reviw", which is no template of this workspace; it has fix, review`)
	describe(JSON{"description": " Writes Go ", "templates": []string{" Review", "fix"}}).
		Has("agent.{description,templates}", `{"description":"Writes Go","templates":["fix","review"]}`).
		Has("agent.paused", "false")
	planner.Call("list_agents", nil).Has("agents.#.templates", `[["fix","review"]]`)
	owner.API("GET /audit?action=agent.updated").
		Has("entries.#.details.templates", `[["fix","review"]]`).
		Has("entries.#.details.description", `["changed"]`)

	owner.API("DELETE /templates/fix").OK()
	planner.Call("list_agents", nil).Has("agents.0.templates", `["review"]`)
	owner.API("GET /agents").Has("agents.#.templates", `[["review"],[]]`)
	owner.API("GET "+path).Has("agent.templates", `["review"]`)
	describe(JSON{"description": nil}).Has("agent.description", "null").Has("agent.templates", `["review"]`)
}

// readAll follows next_cursor, and requires each page to fit maxBytes and no item to repeat.
func readAll(t *testing.T, agent rt.Agent, tool string, arguments JSON, path string, maxBytes int) (items []string) {
	t.Helper()
	for {
		page := agent.Call(tool, arguments).OK()
		require.LessOrEqual(t, len(page.Text), maxBytes)
		require.LessOrEqual(t, len(page.Strings(path)), 100)
		for _, item := range page.Strings(path) {
			require.NotContains(t, items, item)
			items = append(items, item)
		}
		if arguments["cursor"] = page.At("next_cursor"); arguments["cursor"] == "" {
			return items
		}
	}
}
