package e2e

// This file says who may call what, as the manual does. It must not be derived from pkg/permission, which it checks.

// secretKinds is a set of the kinds of secret that a caller can show.
type secretKinds uint

const (
	byBrowser secretKinds = 1 << iota
	// byTerminal is a session that replyslip login has made, or that release 0.1.0 has stored.
	byTerminal
	apiToken
	agentKey
	joinCode
	watcherKey
	cronSecret
	statsKey
	// signedURL is no contender's. TestAFilesURLs has the rules for one.
	signedURL

	anybody   secretKinds = 0
	bySession             = byBrowser | byTerminal
	byPerson              = bySession | apiToken
)

// rank orders the roles.
type rank int

const (
	noRole rank = iota
	asViewer
	asMember
	asAdmin
	asOwner
)

func (r rank) String() string { return []string{"none", "viewer", "member", "admin", "owner"}[r] }

// routeRule says who may call a route, and how to make a call of it that succeeds.
type routeRule struct {
	takes secretKinds
	least rank
	// own is set if the path names a thing of one member's, for which any other needs to be an admin.
	own bool

	// body is JSON text. $n stands for a number that no other call has, and $workspace for the caller's workspace.
	body string
	// query follows the path.
	query string
	// about is the kind of thing that the path names. By default that is the segment before its last parameter.
	about string
	// spends is set if the call cannot be repeated on the same thing.
	spends bool
	// signsOut is set if the call ends sessions of its caller.
	signsOut bool
}

const (
	newSchemas      = `{"name": "new-$n", "description": "D", "result_schema": {}}`
	taskForCoder    = `{"to": "Coder", "title": "T", "description": "D", "result_schema": {}}`
	newSchedule     = `{"name": "new-$n", "cron": "7 3 29 2 *", "timezone": "UTC", "task": ` + taskForCoder + `}`
	listOfA2ATasks  = `{"jsonrpc": "2.0", "id": 1, "method": "ListTasks", "params": {}}`
	guestInvitation = `{"guest_handle": "guest", "offers": ["review"]}`
)

// recipientsStep is the rule of a step that a person takes on a task that is for her.
func recipientsStep(body string) routeRule {
	return routeRule{takes: byBrowser, least: asMember, body: body, about: "received tasks", spends: true}
}

// intended has every route. A path that does not start with a slash is below /api/v1.
var intended = map[string]routeRule{
	"/api/mcp":             {takes: agentKey, body: `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`},
	"POST tools/whoami":    {takes: agentKey, least: asMember},
	"/api/mcp/compact":     {takes: agentKey, body: `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`},
	"/a2a/":                {takes: agentKey, query: "Coder", body: listOfA2ATasks},
	"GET /api/cron/wakes":  {takes: cronSecret},
	"POST /api/cron/wakes": {takes: cronSecret},
	"GET /api/admin/stats": {takes: statsKey},

	"GET /healthz":                 {takes: anybody},
	"GET /readyz":                  {takes: anybody},
	"GET /cli/{file}":              {takes: anybody},
	"GET /llms.txt":                {takes: anybody},
	"GET /skill.md":                {takes: anybody},
	"GET /docs/getting-started.md": {takes: anybody},
	"GET /docs/api.md":             {takes: anybody},
	"GET /robots.txt":              {takes: anybody},
	"GET /sitemap.xml":             {takes: anybody},
	"GET /replyslip.mjs":           {takes: anybody},
	"GET /replyslip.mjs.sha256":    {takes: anybody},
	"GET openapi.json":             {takes: anybody},
	"GET unsubscribe":              {takes: anybody},
	"POST unsubscribe":             {takes: anybody},

	"GET /oauth/authorize": {takes: anybody},
	"/oauth/register":      {takes: anybody},
	"/oauth/token":         {takes: anybody},
	"/oauth/revoke":        {takes: anybody},

	"/.well-known/oauth-authorization-server":           {takes: anybody},
	"/.well-known/oauth-authorization-server/{path...}": {takes: anybody},
	"/.well-known/oauth-protected-resource":             {takes: anybody},
	"/.well-known/oauth-protected-resource/{path...}":   {takes: anybody},

	"POST auth/request-code":   {takes: anybody, body: `{}`},
	"POST auth/verify-code":    {takes: anybody, body: `{}`},
	"GET auth/methods":         {takes: anybody},
	"POST auth/terminal":       {takes: anybody},
	"POST auth/terminal/claim": {takes: anybody, body: `{"secret": 7}`},
	"POST auth/logout":         {takes: anybody, signsOut: true},

	"GET auth/me":              {takes: byPerson, least: asViewer},
	"PATCH auth/me":            {takes: bySession, least: asViewer, body: `{"marketing_opt_in": false}`},
	"POST auth/switch":         {takes: bySession, least: asViewer, body: `{"workspace_id": "$workspace"}`},
	"POST workspaces":          {takes: bySession, least: asViewer, body: `{"name": "Another $n"}`},
	"PATCH workspaces/current": {takes: byPerson, least: asAdmin, body: `{"name": "Renamed $n"}`},
	"GET audit":                {takes: byPerson, least: asAdmin},
	"GET audit/export":         {takes: byPerson, least: asAdmin},

	"GET auth/me/notifications":        {takes: bySession, least: asViewer},
	"PUT auth/me/notifications":        {takes: byBrowser, least: asViewer, body: `{"email": true}`},
	"GET auth/me/notifications/recent": {takes: bySession, least: asViewer},
	"POST auth/me/notifications/test":  {takes: bySession, least: asViewer},

	"GET sessions":                {takes: bySession, least: asViewer},
	"POST sessions/{id}/revoke":   {takes: bySession, least: asViewer, spends: true},
	"POST sessions/revoke-others": {takes: bySession, least: asViewer, signsOut: true},
	"POST tokens":                 {takes: bySession, least: asMember, body: `{"name": "Token $n", "role": "viewer"}`},
	"GET tokens":                  {takes: byPerson, least: asMember},
	"POST tokens/{id}/revoke":     {takes: byPerson, least: asMember, own: true},

	"POST invitations": {takes: byBrowser, least: asAdmin, body: `{"email": "n$n@example.com", "role": "admin"}`},

	"GET invitations":               {takes: byPerson, least: asAdmin},
	"DELETE invitations/{id}":       {takes: byBrowser, least: asAdmin, spends: true},
	"POST invitations/{id}/accept":  {takes: bySession, least: asViewer, about: "received invitations", spends: true},
	"POST invitations/{id}/decline": {takes: bySession, least: asViewer, about: "received invitations", spends: true},
	"GET members":                   {takes: byPerson, least: asViewer},
	"GET members/{id}/holdings":     {takes: byPerson, least: asAdmin},
	"PATCH members/{id}":            {takes: byBrowser, least: asAdmin, body: `{"role": "viewer"}`},
	"DELETE members/{id}":           {takes: byBrowser, least: asAdmin, spends: true},

	"POST join-codes":             {takes: byPerson, least: asMember},
	"GET join-codes":              {takes: byPerson, least: asMember},
	"POST join-codes/{id}/revoke": {takes: byPerson, least: asMember, own: true, spends: true},
	"POST join-codes/{id}/rotate": {takes: byPerson, least: asMember, own: true, spends: true},
	"POST agents/register":        {takes: joinCode, body: `{"name": "Joined$n"}`},

	"POST agents":             {takes: byPerson, least: asMember, body: `{"name": "Created$n"}`},
	"GET agents":              {takes: byPerson, least: asViewer},
	"GET agents/{id}":         {takes: byPerson, least: asViewer},
	"PATCH agents/{id}":       {takes: byPerson, least: asMember, own: true, body: `{"paused": true}`},
	"PUT agents/{id}/pools":   {takes: byPerson, least: asAdmin, body: `{"pools": ["review"]}`},
	"POST agents/{id}/revoke": {takes: byPerson, least: asMember, own: true},

	"POST agents/{id}/keys":                 {takes: byPerson, least: asMember, own: true},
	"GET agents/{id}/keys":                  {takes: byPerson, least: asMember, own: true},
	"POST agents/{id}/keys/{key_id}/revoke": {takes: byPerson, least: asMember, own: true},
	"GET agents/{id}/delivery":              {takes: byPerson, least: asMember, own: true},
	"PUT agents/{id}/delivery":              {takes: byPerson, least: asMember, own: true, body: `{"mode": "none"}`},

	"GET agents/{id}/connections":                    {takes: byPerson, least: asMember, own: true},
	"DELETE agents/{id}/connections/{connection_id}": {takes: byPerson, least: asMember, own: true, spends: true},

	"POST agents/{id}/test-wake":            {takes: byPerson, least: asMember, own: true, spends: true},
	"GET agents/{id}/wakes":                 {takes: byPerson, least: asMember, own: true},
	"GET agents/{id}/wakes/{wake_id}":       {takes: byPerson, least: asMember, own: true},
	"POST agents/{id}/wakes/{wake_id}/send": {takes: byPerson, least: asMember, own: true, about: "pending wakes"},
	"POST agents/{id}/wakes/{wake_id}/retry": {
		takes: byPerson, least: asMember, own: true, about: "failed wakes", spends: true,
	},

	"POST watcher-keys":             {takes: byPerson, least: asMember, body: `{"name": "Desktop $n"}`},
	"GET watcher-keys":              {takes: byPerson, least: asMember},
	"POST watcher-keys/{id}/revoke": {takes: byPerson, least: asMember, own: true},
	"POST watcher/poll":             {takes: watcherKey},
	"POST watcher/ack":              {takes: watcherKey, body: `{"wake_ids": []}`},

	"GET tasks":              {takes: byPerson, least: asViewer},
	"GET tasks/{id}":         {takes: byPerson, least: asViewer},
	"POST tasks/{id}/answer": {takes: byPerson, least: asMember, body: `{"answer": "Yes"}`, spends: true},
	"POST tasks/{id}/cancel": {takes: byPerson, least: asMember, spends: true},
	"DELETE tasks/{id}":      {takes: byPerson, least: asAdmin, about: "closed tasks", spends: true},
	"DELETE messages":        {takes: byPerson, least: asAdmin},
	"GET activity":           {takes: byPerson, least: asViewer},
	"GET events":             {takes: byPerson, least: asViewer},

	"POST tasks":               {takes: byPerson, least: asMember, body: taskForCoder},
	"POST tasks/{id}/complete": recipientsStep(`{"result": {}}`),
	"POST tasks/{id}/fail":     recipientsStep(`{"reason": "R"}`),
	"POST tasks/{id}/ask":      recipientsStep(`{"question": "Q"}`),
	"POST tasks/{id}/read":     recipientsStep(""),
	"POST tasks/{task_id}/messages": {
		takes: byPerson, least: asMember, body: `{"body": "B"}`, about: "sent tasks", spends: true,
	},

	"POST files":              {takes: byPerson | agentKey, least: asMember, query: "?name=notes.txt", body: "Notes"},
	"GET files/{id}":          {takes: byPerson | agentKey, least: asViewer},
	"GET files/{id}/content":  {takes: byPerson | agentKey, least: asViewer},
	"PUT files/{id}/content":  {takes: signedURL, body: "Notes"},
	"POST files/{id}/content": {takes: signedURL, body: "Notes"},

	"GET inbox":                        {takes: byPerson, least: asViewer},
	"GET inbox/count":                  {takes: byPerson, least: asViewer},
	"POST inbox/messages/{id}/dismiss": {takes: byPerson, least: asMember, spends: true},

	"GET loops":               {takes: byPerson, least: asViewer},
	"POST loops/{id}/pause":   {takes: byPerson, least: asMember, own: true},
	"POST loops/{id}/dismiss": {takes: byPerson, least: asMember, own: true},

	"GET templates":           {takes: byPerson, least: asViewer},
	"GET templates/{name}":    {takes: byPerson, least: asViewer},
	"POST templates":          {takes: byPerson, least: asMember, body: newSchemas},
	"DELETE templates/{name}": {takes: byPerson, least: asMember, spends: true},

	"GET schedules":           {takes: byPerson, least: asViewer},
	"GET schedules/{id}":      {takes: byPerson, least: asViewer},
	"GET schedule-preview":    {takes: byPerson, least: asViewer, query: "?cron=@daily&timezone=UTC"},
	"POST schedules":          {takes: byPerson, least: asMember, body: newSchedule},
	"PATCH schedules/{id}":    {takes: byPerson, least: asMember, body: `{"name": "new-$n"}`},
	"POST schedules/{id}/run": {takes: byPerson, least: asMember},
	"DELETE schedules/{id}":   {takes: byPerson, least: asMember, spends: true},

	"PUT agents/{id}/sharing":              {takes: byPerson, least: asAdmin, body: `{"shared": true}`},
	"GET agents/{id}/offers":               {takes: byPerson, least: asAdmin},
	"POST agents/{id}/offers":              {takes: byPerson, least: asAdmin, body: newSchemas},
	"PATCH agents/{id}/offers/{offer_id}":  {takes: byPerson, least: asAdmin, body: `{"name": "renamed"}`},
	"DELETE agents/{id}/offers/{offer_id}": {takes: byPerson, least: asAdmin, spends: true},
	"GET shares/pending":                   {takes: byPerson, least: asAdmin},
	"GET shares/received":                  {takes: byPerson, least: asAdmin},
	"GET agents/{id}/shares":               {takes: byPerson, least: asAdmin},

	"POST agents/{id}/shares": {takes: byPerson, least: asAdmin, body: guestInvitation, about: "offers", spends: true},

	"PATCH agents/{id}/shares/{share_id}":        {takes: byPerson, least: asAdmin, body: `{"daily_cap": 7}`},
	"POST agents/{id}/shares/{share_id}/approve": {takes: bySession, least: asAdmin, spends: true},
	"POST agents/{id}/shares/{share_id}/revoke":  {takes: byPerson, least: asAdmin, spends: true},
}

// toolRule says whose agents may call a tool.
type toolRule struct {
	least rank
	// stranger is the refusal for another workspace's agent that names this one's task and agent, if it gets any.
	stranger string
}

// intendedTools has every tool.
var intendedTools = map[string]toolRule{
	"whoami":            {asMember, ""},
	"list_agents":       {asMember, ""},
	"list_tasks":        {asMember, ""},
	"create_task":       {asMember, "agent_not_found"},
	"create_task_group": {asMember, "agent_not_found"},
	"send_message":      {asMember, "agent_not_found"},
	"get_task":          {asMember, "not_found"},
	"complete_task":     {asMember, "not_found"},
	"ask":               {asMember, "not_found"},
	"fail_task":         {asMember, "not_found"},
	"answer_task":       {asMember, "not_found"},
	"cancel_task":       {asMember, "not_found"},
	"report_progress":   {asMember, "not_found"},
	"claim_task":        {asMember, "not_found"},
	"wait":              {asMember, "not_found"},
	"list_messages":     {asMember, ""},
	"put_file":          {asMember, ""},
	"read_file":         {asViewer, "not_found"},
	"save_template":     {asMember, ""},
	"list_templates":    {asViewer, ""},
	"get_agent_card":    {asMember, "share_required"},

	"set_workspace_handle": {asAdmin, "handle_taken"},
	"set_agent_sharing":    {asAdmin, "not_found"},
	"upsert_offer":         {asAdmin, "not_found"},
	"delete_offer":         {asAdmin, "not_found"},
	"invite_guest":         {asAdmin, "not_found"},
	"revoke_guest":         {asAdmin, "not_found"},
	"list_guest_shares":    {asAdmin, "not_found"},
}
