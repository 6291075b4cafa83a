package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/tests/proc"
)

const (
	toolCall     = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
	resultSchema = `{"type":"object","required":["answer"],"properties":{"answer":{"type":"string"}}}`
)

var description = strings.Repeat("x", 200)

type workspace struct {
	*bench
	url, id, session string
	// onRiver says that the relay is the one in the folder river.
	onRiver bool
}

// agent acts on its webhooks, as a real one does.
type agent struct {
	*workspace
	id, name, key string
	wakes         chan arrival
}

type arrival struct {
	taskID string
	at     time.Time
}

// newAgents makes workspaces with so many agents each.
// Their webhooks go to receive, or for nil to the agents themselves.
func (b *bench) newAgents(r relay, workspaces, each int, receive http.HandlerFunc) []*agent {
	var agents []*agent
	for range workspaces {
		agents = append(agents, b.newWorkspace(r).nameAgents(len(agents), each)...)
	}
	if receive == nil {
		receive = passWakesTo(agents)
	}
	receiver := httptest.NewServer(receive)
	b.atEnd(receiver.Close)
	b.together(200, len(agents), func(i int) { agents[i].register(receiver.URL) })
	b.hangUp()
	return agents
}

// nameAgents returns agents that are numbered from first, and are not yet registered.
func (w *workspace) nameAgents(first, count int) []*agent {
	agents := make([]*agent, count)
	for i := range agents {
		agents[i] = &agent{workspace: w, name: fmt.Sprint("Agent", first+i), wakes: make(chan arrival, 16)}
	}
	return agents
}

// passWakesTo finds a wake's agent by the number in its name.
func passWakesTo(agents []*agent) http.HandlerFunc {
	return func(_ http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body) // A short body fails the cycle.
		number, _ := strconv.Atoi(strings.TrimPrefix(gjson.GetBytes(body, "agent").Str, "Agent"))
		wake := arrival{taskID: gjson.GetBytes(body, "task_id").Str, at: time.Now()}
		select {
		case agents[number].wakes <- wake:
		default:
			// Not every case reads its wakes.
		}
	}
}

func ignoreWakes(http.ResponseWriter, *http.Request) {}

// register has the owner create the agent, with a key and a signed webhook.
func (a *agent) register(webhookURL string) {
	a.id = a.api("POST /agents", `{"name":"`+a.name+`"}`).Get("agent.id").Str
	a.key = a.api("POST /agents/"+a.id+"/keys", "").Get("key.secret").Str
	a.deliver(`{"mode":"webhook","url":"` + webhookURL + `","auth":{"type":"hmac","secret":"bench"}}`)
}

// insertWorkspace gives the workspace and its owner one id, $1. It works on the schema of every release.
const insertWorkspace = `
	with owner as (
		insert into auth.users (id, email, created_at) values ($1::uuid, $1 || '@example.com', now())
	)
	insert into auth.workspaces (id, owner_id, name, plan, created_at)
	values ($1::uuid, $1::uuid, 'Bench', 'unlimited', now())`

const insertSession = `
	insert into auth.sessions (token_hash, user_id, workspace_id, expires_at)
	values (sha256($2), $1, $1, now() + interval '1 day')`

// newWorkspace writes to the database, since signing in is limited to 100 from one network.
func (b *bench) newWorkspace(r relay) *workspace {
	w := &workspace{bench: b, url: r.url, id: ids.New(), session: rand.Text()}
	_, err := r.db.Exec(b.ctx, insertWorkspace, w.id)
	b.check(err)
	_, err = r.db.Exec(b.ctx, insertSession, w.id, []byte(w.session))
	b.check(err)
	return w
}

// visit makes a request as the workspace's owner, which must succeed.
func (w *workspace) visit(route, body string) string {
	method, path, _ := strings.Cut(route, " ")
	status, text := w.fetch(method, w.url+path, http.Header{"Cookie": {"replyslip_session=" + w.session}}, body)
	if status/100 != 2 {
		w.check(fmt.Errorf("%s: %d: %.500s", route, status, text))
	}
	return text
}

// api is visit for a route under /api/v1.
func (w *workspace) api(route, body string) gjson.Result {
	return gjson.Parse(w.visit(strings.Replace(route, " ", " /api/v1", 1), body))
}

func (a *agent) deliver(settings string) { a.api("PUT /agents/"+a.id+"/delivery", settings) }

// try calls a tool, and returns its result or refusal.
func (a *agent) try(tool, arguments string) (reply gjson.Result, refused bool) {
	if a.onRiver {
		return a.tryOnRiver(tool, arguments)
	}
	header := http.Header{"Authorization": {"Bearer " + a.key}}
	status, text := a.fetch(http.MethodPost, a.url+"/api/mcp", header, fmt.Sprintf(toolCall, tool, arguments))
	if status != http.StatusOK {
		return gjson.Parse(text), true
	}
	result := gjson.Get(text, "result.content.0.text").Str
	refused = result == "" || strings.HasPrefix(result, `{"error"`)
	return gjson.Parse(result), refused
}

// call is try for a call that must succeed.
func (a *agent) call(tool, arguments string) gjson.Result {
	reply, refused := a.try(tool, arguments)
	if refused {
		a.check(fmt.Errorf("%s: %.500s", tool, reply.Raw))
	}
	return reply
}

func (a *agent) send(to *agent, schema string) (taskID string) {
	return a.sendWith(to, `"result_schema":`+schema)
}

// sendWith adds members to the arguments of create_task.
func (a *agent) sendWith(to *agent, members string) (taskID string) {
	arguments := `{"to":"` + to.name + `","title":"Bench","description":"` + description + `",` + members + `}`
	return a.call("create_task", arguments).Get("task.id").Str
}

// read gets a task, which must have this status.
func (a *agent) read(taskID, status string) {
	got := a.call("get_task", `{"id":"`+taskID+`"}`).Get("task.status").Str
	if got != status {
		a.check(fmt.Errorf("%s is %q, not %s", taskID, got, status))
	}
}

func (a *agent) complete(taskID, result string) {
	a.call("complete_task", `{"id":"`+taskID+`","result":`+result+`}`)
}

// awaitWake returns when the wake arrived, which must be about this task.
func (a *agent) awaitWake(taskID string) time.Time {
	var wake arrival
	select {
	case wake = <-a.wakes:
	case <-time.After(proc.Patience):
	case <-a.ctx.Done():
	}
	if wake.taskID != taskID {
		a.check(fmt.Errorf("%s was woken about %q, not %s", a.name, wake.taskID, taskID))
	}
	return wake.at
}
