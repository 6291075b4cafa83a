package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// operatorOf is a machine with the services' addresses and secret, as inside a deployment.
func operatorOf(t *testing.T, relay *rt.Relay) machine {
	t.Helper()
	m := newMachine(t, relay)
	for name, value := range relay.Settings {
		if strings.HasPrefix(name, "REPLYSLIP_") {
			m.env[name] = value
		}
	}
	return m
}

func dump(t *testing.T, relay *rt.Relay) string {
	t.Helper()
	text, err := proc.Command(t.TempDir(), nil, filepath.Join(rt.PostgresBin(), "pg_dump"), "--data-only",
		relay.DatabaseURL()).Output()
	require.NoError(t, err)
	return string(text)
}

func TestAdminBesideServe(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	process, relay := awaitServing(t,
		serveCommand(t, dir, rt.Settings{"DATABASE_URL": rt.NewDatabase(t)}, "--data-dir", dir))
	m := newMachine(t, relay).with("REPLYSLIP_DATA_DIR", dir)
	m.run("admin", "join-code", "nobody").exits(1, "EMAIL must be an address")
	code := m.run("admin", "join-code", " Owner@Example.com", "--hours", "1").exits(0).stdout
	m.run("register", "--name", "Scout", "--join-code", code).exits(0)
	owner := relay.SignIn("owner")
	owner.API("GET /agents").Has("agents.#.name", `["Scout"]`)

	m.run("admin", "workspaces").exits(0, owner.WorkspaceID+"\towner@example.com\t\tunlimited\t1\t")
	m.run("admin", "set-plan", "owner@example.com", "gold").exits(1, "free or unlimited")
	m.run("admin", "set-plan", "", "free").exits(1, "no workspace")
	m.run("admin", "set-plan", owner.WorkspaceID, "free").exits(0)
	m.run("admin", "workspaces", "--json").exits(0, `"plan":"free"`)
	m.run("admin", "subscribers").exits(0)
	m.with("REPLYSLIP_INTERNAL_SECRET", strings.Repeat("x", 32)).run("admin", "workspaces").
		exits(1, "another REPLYSLIP_INTERNAL_SECRET")
	require.Zero(t, process.Signal(syscall.SIGINT))
	m.run("admin", "workspaces").exits(1, "no replyslip serve is running")
}

func TestAdminWithFourProcesses(t *testing.T) {
	t.Parallel()
	relay := rt.StartProcesses(t)
	relay.SignIn("owner")
	operatorOf(t, relay).run("admin", "export", "owner@example.com").
		exits(0, `"email":"owner@example.com"`, `"wakes":[]`)
}

func TestExportingAWorkspace(t *testing.T) {
	t.Parallel()
	relay, host, guest, _ := sharedReviewer(t)
	const result = `{"z":9007199254740993,"a":"\u0000"}`
	peer := host.owner.Agent("Peer")
	for range 230 {
		peer.Complete(host.Send(peer, anyObject), result).OK()
	}
	host.Call("send_message", JSON{"to": "Peer", "body": "A note"}).OK()
	host.Call("save_template", JSON{"name": "review", "description": "D", "result_schema": JSON{}}).OK()
	order(guest.Caller, reviewer, "review").OK()
	guest.Send(guest.owner.Agent("Unrelated"), anyObject)
	newPoller(relay, host.owner)
	host.owner.API("PUT /auth/me/notifications", JSON{"email": false}).OK()

	operator := operatorOf(t, relay)
	text := operator.run("admin", "export", "@host").exits(0).stdout
	require.True(t, json.Valid([]byte(text)))
	counts := map[string]int{}
	for name, rows := range gjson.Parse(text).Map() {
		if strings.HasPrefix(name, "audit_") {
			continue // The audit log's own tests read these.
		}
		if rows.IsArray() {
			counts[name] = len(rows.Array())
		}
	}
	require.Equal(t, map[string]int{
		"workspaces":   1,
		"users":        1,
		"consents":     0,
		"members":      1,
		"invitations":  0,
		"api_tokens":   0,
		"agents":       2,
		"keys":         2,
		"connections":  0,
		"watcher_keys": 1,
		"join_codes":   2,
		"loops":        0,
		"offers":       2,
		"templates":    1,
		"schedules":    0,
		"groups":       0,
		"shares":       1,
		"tasks":        231,
		"messages":     1,
		"files":        0,
		"wakes":        231,

		"notification_settings": 1,
		"push_settings":         0,
		"handles":               1,
		"former_names":          0,
		"sessions":              1,
		"identities":            0,
		"idempotency_keys":      0,
		"usage":                 1,
		"file_contents":         0,
		"wake_failures":         0,
	}, counts)
	require.Equal(t, 230, strings.Count(text, result))
	require.NotRegexp(t, "Unrelated|hash|sealed|"+host.hook.URL, text)
	require.NotRegexp(t, "private|Peer|"+host.owner.WorkspaceID,
		operator.run("admin", "export", "guest").exits(0, "Guest text").stdout)
}

func TestDeletingAWorkspace(t *testing.T) {
	t.Parallel()
	relay, host, guest, _ := sharedReviewer(t)
	// The doomed workspace is a guest of one, and the host of another.
	client := newTenant(relay, "client", "Customer")
	guest.addOffer("doomed-offer")
	guest.api("PUT /sharing", JSON{"shared": true}).OK()
	guest.admit("client", 5, "doomed-offer")
	sent := guest.Call("create_task", JSON{
		"to":              reviewer,
		"title":           "Doomed title",
		"description":     "Doomed text",
		"idempotency_key": "Doomed order",
		"input":           "Doomed input",
		"offer":           "review",
	}).At("task.id")
	host.Call("ask", JSON{"id": sent, "question": "Q"}).OK()
	guest.Call("answer_task", JSON{"id": sent, "answer": "Doomed answer"}).OK()
	received := order(client.Caller, "@guest/Asker", "doomed-offer").At("task.id")
	peer := guest.owner.Agent("DoomedPeer")
	guest.Call("send_message", JSON{
		"to":      peer.Name,
		"body":    "Doomed note",
		"task_id": guest.Send(peer, anyObject),
	}).OK()
	guest.Call("send_message", JSON{"to": peer.Name, "body": "Doomed note", "idempotency_key": "Doomed key"}).OK()
	guest.owner.API("POST /schedules", yearly("Doomed schedule", JSON{"to": guest.Name})).OK()
	guest.Call("save_template", JSON{"name": "doomed", "description": "Doomed template", "result_schema": JSON{}}).OK()
	guest.Call("create_task_group", with(JSON{"to": []string{peer.Name}})).OK()
	guest.Complete(received, "7").Refused("result_schema_mismatch")
	guest.api("POST /test-wake").OK()
	guest.owner.API("PATCH /auth/me", JSON{"marketing_opt_in": true, "consent_text": "Doomed consent"}).OK()
	host.hook.Next()
	host.hook.Next()

	// Several batches of tasks, and a second replica to race for them.
	rt.Query[string](relay,
		`insert into tasks.tasks (id, from_workspace_id, to_workspace_id, from_agent_id, to_agent_id,
			from_name, to_name,
			title, description, result_schema, assert_formats, status, created_at, updated_at, quiet_since, anchor_id)
		select gen_random_uuid(), $1, $1, $2, $3, 'Asker', 'DoomedPeer', 'T', 'D', '{}', false,
			'failed', now(), now(), now(), gen_random_uuid()
		from generate_series(1, 20000) returning id`, guest.owner.WorkspaceID, guest.ID, peer.ID)
	relay.Replica()

	operator := operatorOf(t, relay)
	operator.run("admin", "delete", "guest").exits(1, "guest@example.com", "--yes")
	guest.Call("whoami", nil).OK()
	operator.run("admin", "delete", "guest", "--yes").exits(0)
	guest.Call("whoami", nil).Is(401, "invalid_token")
	guest.owner.API("GET /auth/me").Is(401, "unauthorized")
	left := dump(t, relay)
	require.Contains(t, left, host.owner.WorkspaceID)
	require.Empty(t,
		regexp.MustCompile(".*([Dd]oomed|Asker|guest@example|"+guest.owner.WorkspaceID+").*").FindAllString(left, 3))

	host.hook.Expect("failure", sent)
	client.hook.Expect("failure", received)
	host.Task(sent).Has("task.{status,from,title}", `{"status":"failed","from":"(deleted)","title":"(deleted)"}`)
	client.Task(received).
		Has("task.{status,to_address,title}", `{"status":"failed","to_address":"(deleted)","title":"Guest title"}`)
	host.api("GET /shares").Has("shares", "[]")
	relay.SignIn("guest").API("PATCH /workspaces/current", JSON{"handle": "guest"}).Is(409, "handle_taken")

	operator.run("admin", "delete", guest.owner.WorkspaceID, "--yes").exits(0)
	operator.run("admin", "delete", "host", "--yes").exits(0)
	require.Equal(t, []string{received}, rt.Query[[]string](relay, "select array_agg(id::text) from tasks.tasks"))
}
