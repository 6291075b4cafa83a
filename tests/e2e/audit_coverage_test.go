package e2e

import (
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/permission"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const (
	onlyReads      = "It only reads."
	agentsOwnWork  = "It is an agent's work on tasks, which their timelines show."
	noOneSignedIn  = "Nobody has proved who she is yet, so there is no actor and no workspace."
	personsOwn     = "A person's consent to mail is no workspace's business, and auth keeps its own proof."
	wakeDelivery   = "It delivers wakes, which have their own history."
	onlyMarksRead  = "It only marks something read, for its own reader."
	notYetShared   = "An upload reaches nobody until a step attaches it, and a person's step has its own entry."
	followsConsent = "It follows an approval, which has its own entry. Auth's tests find that of a reused token."
	deletesTheLog  = "It deletes the workspace, and the log with it."
)

// unaudited says why each of these operations writes no entry. Any other that could change something must be run by
// TestEveryChangeIsRecordedOrExempt.
var unaudited = map[string]string{
	"create_task":       agentsOwnWork,
	"create_task_group": agentsOwnWork,
	"report_progress":   agentsOwnWork,
	"claim_task":        agentsOwnWork,
	"complete_task":     agentsOwnWork,
	"ask":               agentsOwnWork,
	"fail_task":         agentsOwnWork,
	"answer_task":       agentsOwnWork,
	"cancel_task":       agentsOwnWork,
	"send_message":      agentsOwnWork,

	"/api/mcp":                "Its tools are listed one by one.",
	"POST /tools/whoami":      "The tools are listed one by one.",
	"/api/mcp/compact":        "It has the tools of /api/mcp.",
	"/a2a/":                   agentsOwnWork,
	"POST /api/cron/wakes":    wakeDelivery,
	"POST /watcher/poll":      wakeDelivery,
	"POST /watcher/ack":       wakeDelivery,
	"POST /auth/request-code": noOneSignedIn,
	"POST /auth/terminal":     noOneSignedIn,
	"PATCH /auth/me":          personsOwn,
	"POST /unsubscribe":       personsOwn,

	"POST /tasks/{id}/read":             onlyMarksRead,
	"POST /inbox/messages/{id}/dismiss": onlyMarksRead,

	"put_file":                 notYetShared,
	"POST /files":              notYetShared,
	"PUT /files/{id}/content":  notYetShared,
	"POST /files/{id}/content": notYetShared,
	"UploadFile":               notYetShared,
	"DownloadFile":             onlyReads,

	"/oauth/register":    noOneSignedIn,
	"RegisterClient":     noOneSignedIn,
	"/oauth/token":       followsConsent,
	"IssueTokens":        followsConsent,
	"CheckAuthorization": onlyReads,

	"/.well-known/oauth-authorization-server":           onlyReads,
	"/.well-known/oauth-authorization-server/{path...}": onlyReads,
	"/.well-known/oauth-protected-resource":             onlyReads,
	"/.well-known/oauth-protected-resource/{path...}":   onlyReads,

	"StartOIDC":          noOneSignedIn,
	"Unsubscribe":        personsOwn,
	"CheckIn":            "It notes that a watcher is there.",
	"RerouteWakes":       "It follows a change of delivery or a pause, which has its own entry.",
	"HurryNotifications": "It follows a change of notifications, which has its own entry.",
	"Reseal":             "It encrypts the same settings under another key.",
	"DeleteWorkspace":    deletesTheLog,
	"ForgetWorkspace":    deletesTheLog,
	"AwaitChange":        onlyReads,
	"ExportPage":         onlyReads,
	"SummarizeWakes":     onlyReads,
}

// Finishing a single sign-on needs a provider. The tests of auth's package signin have one, and find these entries.
const finishOIDC = "FinishOIDC"

var actionsOfOIDC = []string{audit.AccountTied.Name, audit.AddressChanged.Name}

// readingVerbs start the names of gRPC methods that change nothing.
var readingVerbs = []string{"Get", "List", "Find", "Count"}

// changingOperations names all that could change something: each route but a GET, each tool that does not call itself
// read-only, and each other gRPC method that a page or an operator's command can reach.
func changingOperations(t *testing.T, agent rt.Agent) []string {
	t.Helper()
	var names []string
	for _, route := range allRoutes(t) {
		if !strings.HasPrefix(route, "GET ") {
			names = append(names, strings.Replace(route, " /api/v1/", " /", 1))
		}
	}
	for _, tool := range agent.RPC("tools/list", nil).Get("result.tools").Array() {
		if !tool.Get("annotations.readOnlyHint").Bool() {
			names = append(names, tool.Get("name").Str)
		}
	}
	routed := slices.Collect(maps.Values(methodsByRoute(t)))
	for method, rule := range permission.All() {
		name := path.Base(method)
		hasRoute := slices.Contains(routed, strings.ReplaceAll(method[1:], "/", "."))
		isToolOrInternal := rule.Credentials&^(permission.Agent|permission.Service) == 0
		reads := slices.ContainsFunc(readingVerbs, func(verb string) bool { return strings.HasPrefix(name, verb) })
		if !hasRoute && !isToolOrInternal && !reads {
			names = append(names, name)
		}
	}
	return names
}

// auditor runs operations, and looks in the database for the entries that each has written.
type auditor struct {
	t     *testing.T
	relay *rt.Relay
	// recorded has the operations that were seen to write an entry.
	recorded map[string]bool
}

// expect requires run to write exactly these entries. Each is an actor's kind and an action.
func (a auditor) expect(operation string, run func(), entries ...string) {
	a.t.Helper()
	earlier := rt.Query[[]string](a.relay, "select array(select id::text from "+everyEntry+")")
	run()
	written := rt.Query[[]string](a.relay, "select array(select actor_kind || ' ' || action from "+everyEntry+
		" where id::text <> all($1))", append(earlier, ids.Nil))
	require.ElementsMatch(a.t, entries, written, operation)
	if len(entries) > 0 {
		a.recorded[operation] = true
	}
}

// route is expect for a call of a route. Each of its parameters is given in place, as in {id=123}.
func (a auditor) route(caller rt.Caller, route string, body JSON, entries ...string) (reply rt.Reply) {
	a.t.Helper()
	a.expect(filledParameter.ReplaceAllString(route, "{$1}"), func() {
		address := filledParameter.ReplaceAllString(route, "$2")
		if body == nil {
			reply = caller.API(address).OK()
		} else {
			reply = caller.API(address, body).OK()
		}
	}, entries...)
	return reply
}

var filledParameter = regexp.MustCompile(`\{(\w+)=([^}]*)\}`)

// tool is expect for a call of a tool.
func (a auditor) tool(agent rt.Agent, tool string, arguments JSON, entries ...string) (reply rt.Reply) {
	a.t.Helper()
	a.expect(tool, func() { reply = agent.Call(tool, arguments).OK() }, entries...)
	return reply
}

// private is in every text and setting that must stay out of the log.
const private = "Private"

func TestEveryChangeIsRecordedOrExempt(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t)
	a := auditor{t: t, relay: relay, recorded: map[string]bool{finishOIDC: true}}
	a.signIns(owner)
	a.terminals(owner)
	a.members(owner)
	a.credentials(owner)
	a.agents(owner)
	a.connections(owner, coder)
	a.sharing(owner, coder)
	a.templates(owner, coder)
	a.schedules(owner, coder)
	a.tasks(owner, planner, coder)
	a.peoplesTasks(owner, planner)
	a.notifications(owner)
	a.wakes(owner)
	a.operatorsCommands(owner)

	accountedFor := slices.AppendSeq(slices.Collect(maps.Keys(unaudited)), maps.Keys(a.recorded))
	require.ElementsMatch(t, changingOperations(t, coder), accountedFor,
		"run a new operation in this test, or say in unaudited why it writes no entry")

	written := rt.Query[[]string](relay, "select array(select distinct action from "+everyEntry+")")
	written = append(written, actionsOfOIDC...)
	for _, action := range audit.Actions {
		require.Contains(t, written, action.Name, "the manual lists an action that nothing here has written")
	}
	everything := rt.Query[string](relay, "select string_agg(entries::text, ' ') from "+everyEntry)
	require.NotRegexp(t, `(?i)`+private+`|[\w-]{43}`, everything, "an entry holds a secret or someone's text")
	require.Empty(t, rt.Query[[]string](relay, "select array(select action from "+everyEntry+
		" where actor_name = '' or ip = '' and actor_id <> '')"), "an entry lacks its actor or address")
}

func (a auditor) signIns(owner rt.Owner) {
	var person rt.Owner
	signIn := func() { person = a.relay.SignIn("newcomer") }
	a.expect("POST /auth/verify-code", signIn, "person workspace.created", "person session.signed_in")
	a.route(person.Caller, "POST /auth/logout", nil, "person session.signed_out")

	signIn()
	signIn()
	other := person.API("GET /sessions").At("sessions.#(current==false).id")
	a.route(person.Caller, "POST /sessions/{id="+other+"}/revoke", nil, "person session.ended")
	signIn()
	a.route(person.Caller, "POST /sessions/revoke-others", nil, "person "+audit.OtherSessionsEnded.Name)

	second := a.route(person.Caller, "POST /workspaces", JSON{"name": "Second"}, "person workspace.created")
	a.route(person.Caller, "POST /auth/switch", JSON{"workspace_id": second.At("workspace.id")},
		"person session.switched")
	a.route(owner.Caller, "PATCH /workspaces/current", JSON{"name": "Renamed"}, "person workspace.updated")
	a.route(owner.Caller, "PATCH /workspaces/current", JSON{"name": "Renamed"})
}

func (a auditor) terminals(owner rt.Owner) {
	decide := func(button, entry string) (secret string) {
		request := a.route(a.relay.Visitor(), "POST /auth/terminal", JSON{"machine": "laptop"})
		form := url.Values{"do": {button}, "code": {request.At("code")}}
		browser := owner.With("Content-Type", "application/x-www-form-urlencoded")
		a.expect("DecideTerminalSignIn", func() { browser.Do("POST /dashboard/terminal", form.Encode()) }, entry)
		return request.At("secret")
	}
	decide("deny-terminal", "person terminal.denied")
	secret := decide("approve-terminal", "person terminal.approved")
	a.route(a.relay.Visitor(), "POST /auth/terminal/claim", JSON{"secret": secret}, "person session.signed_in")
}

func (a auditor) members(owner rt.Owner) {
	teammate := a.relay.SignIn("teammate")
	invite := func() string {
		body := JSON{"email": "teammate@example.com", "role": "member"}
		made := a.route(owner.Caller, "POST /invitations", body, "person invitation.created")
		return "/invitations/{id=" + made.At("invitation.id") + "}"
	}
	join := func() string {
		a.route(teammate.Caller, "POST "+invite()+"/accept", nil, "person invitation.accepted")
		return "/members/{id=" + owner.API("GET /members").At(`members.#(role=="member").id`) + "}"
	}
	a.route(owner.Caller, "DELETE "+invite(), nil, "person invitation.revoked")
	a.route(teammate.Caller, "POST "+invite()+"/decline", nil, "relay invitation.declined")

	member := join()
	a.route(owner.Caller, "PATCH "+member, JSON{"name": "renamed", "description": private}, "person member.updated")
	a.route(owner.Caller, "PATCH "+member, JSON{"role": "admin"}, "person member.role_changed")
	a.route(owner.Caller, "DELETE "+member, nil, "person member.removed")

	member = join()
	teammate.API("POST /auth/switch", JSON{"workspace_id": owner.WorkspaceID}).OK()
	a.route(teammate.Caller, "DELETE "+member, nil, "person member.left")
}

func (a auditor) credentials(owner rt.Owner) {
	token := a.route(owner.Caller, "POST /tokens", JSON{"name": "CI", "role": "admin"}, "person token.created")
	script := a.relay.Visitor().WithBearer(token.At("token.secret"))

	code := a.route(script, "POST /join-codes", nil, "token join_code.created").At("join_code.id")
	code = a.route(script, "POST /join-codes/{id="+code+"}/rotate", nil,
		"token join_code.revoked", "token join_code.created").At("join_code.id")
	a.route(script, "POST /join-codes/{id="+code+"}/revoke", nil, "token join_code.revoked")

	key := a.route(script, "POST /watcher-keys", JSON{"name": "Laptop"}, "token watcher_key.created")
	a.route(script, "POST /watcher-keys/{id="+key.At("watcher_key.id")+"}/revoke", nil, "token watcher_key.revoked")
	a.route(owner.Caller, "POST /tokens/{id="+token.At("token.id")+"}/revoke", nil, "person token.revoked")
}

func (a auditor) agents(owner rt.Owner) {
	person := owner.Caller
	address := rt.NewReceiver(a.t).URL + "/" + private + "?key=" + private
	webhook := JSON{"url": address, "auth": JSON{"type": "bearer", "token": private}}
	joiner := a.relay.Visitor().WithBearer(owner.JoinCode())
	a.route(joiner, "POST /agents/register", JSON{"name": "Joined", "description": private, "webhook": webhook},
		"agent agent.registered")

	id := a.route(person, "POST /agents", JSON{"name": "Made", "description": private}, "person agent.created").
		At("agent.id")
	agent := "/agents/{id=" + id + "}"
	key := a.route(person, "POST "+agent+"/keys", nil, "person key.created").At("key.id")
	a.route(person, "POST "+agent+"/keys/{key_id="+key+"}/revoke", nil, "person key.revoked")
	headers := JSON{"type": "headers", "headers": JSON{"X-" + private: private}}
	a.route(person, "PUT "+agent+"/delivery", webhookTo(address, headers), "person agent.delivery_changed")
	a.route(person, "PUT "+agent+"/pools", JSON{"pools": []string{"review"}}, "person agent.updated")
	a.route(person, "PATCH "+agent, JSON{"accepts_from": []string{"Joined"}}, "person agent.senders_changed")

	loop := "/loops/{id=" + rt.Query[string](a.relay, `insert into auth.loops
		values (gen_random_uuid(), $1, array[$2::uuid], '{}', now(), now()) returning id`, owner.WorkspaceID, id) + "}"
	a.route(person, "POST "+loop+"/pause", nil, "person agent.paused")
	a.route(person, "POST "+loop+"/dismiss", nil, "person loop.dismissed")
	a.route(person, "PATCH "+agent, JSON{"paused": false}, "person agent.resumed")

	a.route(person, "POST "+agent+"/revoke", nil, "person agent.revoked")
	a.route(person, "POST "+agent+"/revoke", nil)
}

func (a auditor) connections(owner rt.Owner, coder rt.Agent) {
	app := a.relay.RegisterApp("App", rt.AppRedirect)
	var connected rt.Connection
	connect := func() { connected = owner.ConnectApp(app, coder) }
	a.expect("ApproveAuthorization", connect, "person connection.approved")
	id := owner.API("GET /agents/" + coder.ID + "/connections").OK().At("connections.0.id")
	a.route(owner.Caller, "DELETE /agents/{id="+coder.ID+"}/connections/{connection_id="+id+"}", nil,
		"person connection.ended")

	connect()
	revoke := func() { app.Post("/oauth/revoke", url.Values{"token": {connected.RefreshToken}}).OK() }
	a.expect("RevokeGrant", revoke, "agent connection.ended")
	a.recorded["/oauth/revoke"] = true
}

func (a auditor) sharing(owner rt.Owner, coder rt.Agent) {
	a.relay.SignIn("guest").API("PATCH /workspaces/current", JSON{"handle": "guest"}).OK()
	a.tool(coder, "set_workspace_handle", JSON{"handle": "host"}, "agent workspace.updated")
	byTool := JSON{
		"agent": coder.Name, "shared": true, "name": "review", "description": private, "result_schema": JSON{},
		"guest_handle": "guest", "offers": []string{"review"},
	}
	a.tool(coder, "set_agent_sharing", byTool, "agent agent.shared")
	a.tool(coder, "upsert_offer", byTool, "agent offer.created")
	a.tool(coder, "upsert_offer", byTool)
	a.tool(coder, "invite_guest", byTool, "agent share.invited")
	a.tool(coder, "invite_guest", byTool)
	a.tool(coder, "revoke_guest", byTool, "agent share.revoked")
	a.tool(coder, "delete_offer", byTool, "agent offer.deleted")

	person := owner.Caller
	agent := "/agents/{id=" + coder.ID + "}"
	terms := JSON{"name": "review", "description": private, "result_schema": JSON{}}
	made := a.route(person, "POST "+agent+"/offers", terms, "person offer.created")
	offer := agent + "/offers/{offer_id=" + made.At("offer.id") + "}"
	a.route(person, "PATCH "+offer, JSON{"description": private + " too"}, "person offer.updated")
	made = a.route(person, "POST "+agent+"/shares", JSON{"guest_handle": "guest", "offers": []string{"review"}},
		"person share.invited")
	share := agent + "/shares/{share_id=" + made.At("share.id") + "}"
	a.route(person, "POST "+share+"/approve", nil, "person share.approved")
	a.route(person, "POST "+share+"/approve", nil)
	a.route(person, "PATCH "+share, JSON{"daily_cap": 7}, "person share.updated")
	a.route(person, "POST "+share+"/revoke", nil, "person share.revoked")
	a.route(person, "DELETE "+offer, nil, "person offer.deleted")
	a.route(person, "PUT "+agent+"/sharing", JSON{"shared": false}, "person agent.unshared")
}

func (a auditor) templates(owner rt.Owner, coder rt.Agent) {
	template := JSON{"name": "review", "description": private, "result_schema": JSON{"title": private}}
	a.tool(coder, "save_template", template, "agent template.created")
	a.tool(coder, "save_template", template)
	template["description"] = private + " too"
	a.route(owner.Caller, "POST /templates", template, "person template.updated")
	a.route(owner.Caller, "DELETE /templates/{name=review}", nil, "person template.deleted")
}

func (a auditor) schedules(owner rt.Owner, coder rt.Agent) {
	schedule := yearly("Leap day", JSON{"to": coder.Name, "title": private, "description": private})
	id := a.route(owner.Caller, "POST /schedules", schedule, "person schedule.created").At("schedule.id")
	named := "/schedules/{id=" + id + "}"
	a.route(owner.Caller, "PATCH "+named, schedule)
	a.route(owner.Caller, "PATCH "+named, JSON{"overlap": "allow"}, "person schedule.updated")
	a.route(owner.Caller, "PATCH "+named, JSON{"paused": true}, "person schedule.paused")
	a.route(owner.Caller, "PATCH "+named, JSON{"paused": false}, "person schedule.resumed")
	a.route(owner.Caller, "POST "+named+"/run", nil, "person schedule.run")
	a.route(owner.Caller, "DELETE "+named, nil, "person schedule.deleted")
}

func (a auditor) tasks(owner rt.Owner, planner, coder rt.Agent) {
	request := JSON{"to": coder.Name, "title": private, "description": private, "result_schema": JSON{}}
	done := a.tool(planner, "create_task", request).At("task.id")
	a.tool(coder, "ask", JSON{"id": done, "question": private})
	a.tool(planner, "answer_task", JSON{"id": done, "answer": private})
	a.tool(coder, "complete_task", JSON{"id": done, "result": JSON{}})

	id := a.tool(planner, "create_task", request).At("task.id")
	a.tool(coder, "ask", JSON{"id": id, "question": private})
	task := "/tasks/{id=" + id + "}"
	a.route(owner.Caller, "POST "+task+"/answer", JSON{"answer": private}, "person task.answered")
	a.route(owner.Caller, "POST "+task+"/cancel", JSON{"reason": private}, "person task.cancelled")
	a.route(owner.Caller, "DELETE "+task, nil, "person task.deleted")

	a.tool(planner, "send_message", JSON{"to": coder.Name, "body": private})
	a.route(owner.Caller, "DELETE /messages", nil)
	a.tool(coder, "list_messages", JSON{})
	a.route(owner.Caller, "DELETE /messages", nil, "person messages.deleted")
}

func (a auditor) peoplesTasks(owner rt.Owner, planner rt.Agent) {
	request := JSON{"to": planner.Name, "title": private, "description": private, "result_schema": JSON{}}
	a.route(owner.Token("member"), "POST /tasks", request, "token task.sent")

	request["to"] = "person:owner"
	id := a.tool(planner, "create_task", request).At("task.id")
	task := "/tasks/{id=" + id + "}"
	a.route(owner.Caller, "POST "+task+"/read", nil)
	a.route(owner.Caller, "POST "+task+"/ask", JSON{"question": private}, "person task.asked")
	a.route(owner.Caller, "POST /tasks/{task_id="+id+"}/messages", JSON{"body": private}, "person message.sent")
	a.route(owner.Caller, "POST "+task+"/complete", JSON{"result": private}, "person task.completed")
	a.route(owner.Caller, "POST "+task+"/complete", JSON{"result": private})

	id = a.tool(planner, "create_task", request).At("task.id")
	a.route(owner.Caller, "POST /tasks/{id="+id+"}/fail", JSON{"reason": private}, "person task.declined")
}

func (a auditor) notifications(owner rt.Owner) {
	webhook := JSON{"url": rt.NewReceiver(a.t).URL + "/" + private, "auth": JSON{"type": "bearer", "token": private}}
	settings := JSON{"email": false, "webhook": webhook}
	a.route(owner.Caller, "PUT /auth/me/notifications", settings, "person notifications.changed")
	a.route(owner.Caller, "POST /auth/me/notifications/test", nil, "person notifications.tested")
}

func (a auditor) wakes(owner rt.Owner) {
	woken, _ := owner.WokenAgent("Woken")
	agent := "/agents/{id=" + woken.ID + "}"
	id := a.route(owner.Caller, "POST "+agent+"/test-wake", nil, "person wake.tested").At("wake_id")
	rt.Query[string](a.relay, "update wakes.history set status = 'failed' where id = $1 returning status", id)
	// No watcher fetches the wake, so it stays pending.
	owner.API("POST /watcher-keys", JSON{"name": "Desktop"}).OK()
	owner.Deliver(woken, inTmux("Woken")).OK()
	wake := agent + "/wakes/{wake_id=" + id + "}"
	a.route(owner.Caller, "POST "+wake+"/retry", nil, "person wake.retried")
	a.route(owner.Caller, "POST "+wake+"/send", nil, "person wake.hurried")
}

func (a auditor) operatorsCommands(owner rt.Owner) {
	operator := operatorOf(a.t, a.relay)
	command := func(args ...string) func() {
		return func() { operator.run(append([]string{"admin"}, args...)...).exits(0) }
	}
	a.expect("MintJoinCode", command("join-code", "customer@example.com"),
		"operator workspace.created", "operator join_code.created")
	a.relay.Exec(`insert into auth.identities
		select 'https://sso.example.com', 'subject', id, now() from auth.users where email = 'customer@example.com'`)
	a.expect("UntieAccount", command("untie", "customer@example.com"), "operator account.untied")
	a.expect("SetPlan", command("set-plan", owner.WorkspaceID, "free"), "operator workspace.plan_changed")
	a.expect("SetPlan", command("set-plan", owner.WorkspaceID, "free"))
}
