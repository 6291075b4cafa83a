package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const verdictOrNot = `{"type":"object","properties":{"verdict":{"enum":["approve","reject"]}}}`

// newKey runs replyslip agent key, which is the one command that may print a key.
func (m machine) newKey(agent string) string {
	m.t.Helper()
	key, err := m.command("agent", "key", agent).Output()
	require.NoError(m.t, err)
	return strings.TrimSpace(string(key))
}

// id returns all that a command has printed on stdout, which is an id.
func (o outcome) id() string { return strings.TrimSpace(o.stdout) }

// taskOf returns the id of the agent's only open task.
func taskOf(agent rt.Agent) string {
	return agent.Call("list_tasks", JSON{"status": "open"}).OK().Get("tasks.0.id").Str
}

func TestAKeyInTheEnvironmentNeedsNoHome(t *testing.T) {
	t.Parallel()
	relay, owner, _, _ := twoAgentMachine(t)
	owner = owner.with("REPLYSLIP_AGENT", "")
	plannerKey := owner.newKey("Planner")
	homeless := newMachine(t, relay).with("HOME", "")
	planner := homeless.with("REPLYSLIP_API_KEY", " "+plannerKey+"\n")
	coder := homeless.with("REPLYSLIP_API_KEY", owner.newKey("Coder"))

	id := planner.run("send", "Coder", "Who are you?").exits(0).id()
	coder.run("work", "--once", "--", "sh", "-c", `"$0" call whoami | cut -d, -f1`, rt.Binary(t, "replyslip")).exits(0)
	planner.run("show", id, "--as", "Planner").exits(0, `"name":"Coder"`)
	planner.run("tasks").exits(0, id)
	planner.run("whoami").exits(1, "this command is for a person")
	planner.run("doctor").exits(0, "Planner in ")
	planner.run("run", "Planner", "--", rt.Binary(t, "replyslip"), "call", "whoami").exits(0, `"name":"Planner"`)
	planner.run("tasks", "--as", "Coder").exits(1, "is the key of Planner")

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("another origin was called")
	}))
	defer elsewhere.Close()
	planner.run("tasks", "--url", elsewhere.URL).exits(1, "key is for "+relay.URL)
	planner.with("REPLYSLIP_URL", "").run("send", "Coder", "Hi", "--url", elsewhere.URL).exits(1, "set REPLYSLIP_URL")
	planner.with("REPLYSLIP_API_KEY", "rsk_a rsk_b").run("tasks").exits(1, "one agent's key")

	// Beside key files and a login, the key comes first, but not over a named agent, nor without its relay.
	both := owner.with("REPLYSLIP_API_KEY", plannerKey)
	both.run("call", "whoami").exits(0, `"name":"Planner"`)
	both.run("call", "whoami", "--as", "Coder").exits(0, `"name":"Coder"`)
	both.with("REPLYSLIP_URL", "").run("call", "whoami").exits(1, "say which agent")

	for row := range strings.Lines(owner.run("agent", "key", "Planner", "--list").exits(0).stdout) {
		cells := strings.Split(row, "\t")
		if strings.HasPrefix(plannerKey, cells[1]) {
			owner.run("agent", "key", "Planner", "--revoke", cells[0]).exits(0, "Revoked")
		}
	}
	planner.run("tasks").exits(1, "REPLYSLIP_API_KEY is revoked")
	both.run("call", "whoami", "--as", "Planner").exits(0)
}

func TestAWaitEndsAsItsFlagsSay(t *testing.T) {
	t.Parallel()
	_, m, planner, coder := twoAgentMachine(t)
	m.run("send", "Coder", "Review", "--expect", "/verdict=approve").exits(1, "can never hold")
	m.run("send", "Coder", "Review", "--cancel-on-timeout").exits(1, "needs a --timeout")
	require.Empty(t, m.run("tasks").exits(0).stdout)

	waiting := m.start("send", "Coder", "Review", "--schema", verdictOrNot, "--expect", `/verdict="approve"`,
		"--timeout", "1h", "--cancel-on-timeout")
	id := awaitOutput(t, waiting, `sent task (\S+);`)[1]
	require.Equal(t, 4, waiting.Signal(syscall.SIGINT))
	again := awaitOutput(t, waiting, `(?s)interrupted.*to go on waiting: replyslip (.*)\n`)[1]
	coder.Complete(id, `{"verdict":"reject"}`).OK()
	m.shell(rt.Binary(t, "replyslip")+" "+again).exits(5, `/verdict is "reject", not "approve"`)
	m.run("show", id, "--expect", "/verdict=reject", "--timeout", "1ms", "--cancel-on-timeout").exits(0)

	late := m.run("send", "Coder", "Review", "--timeout", "1ms", "--cancel-on-timeout", "--json").exits(4)
	planner.Task(gjson.Get(late.stdout, "task.id").Str).Has("task.fail_code", `"cancelled"`)
}

func TestAGroupFromTheCommandLine(t *testing.T) {
	t.Parallel()
	relay, m, _, coder := twoAgentMachine(t)
	m.run("agent", "add", "Style", "Speed").exits(0)
	style, speed := m.agent(relay, "Style"), m.agent(relay, "Speed")
	person := m.with("REPLYSLIP_AGENT", "")
	review := []string{"send", "Coder, Style,Speed", "Review", "--schema", verdictOrNot}
	twoAgree := slices.Concat(review, []string{"--quorum", "2", "--agree-on", "/verdict"})

	waiting := m.start(append(twoAgree, "--expect", "/verdict=approve")...)
	id := awaitOutput(t, waiting, `sent group (\S+);`)[1]
	coder.Complete(taskOf(coder), `{"verdict":"reject"}`).OK()
	style.Complete(taskOf(style), `{"verdict":"approve"}`).OK()
	m.run("show", id).exits(4, "open, with 2 of 3 done", `1 for "reject"`)
	speed.Complete(taskOf(speed), `{"verdict":"approve"}`).OK()
	require.Zero(t, waiting.Wait(), waiting.Output.String())
	require.Contains(t, waiting.Output.String(), "\napprove\n")
	for _, reader := range []machine{m, person} {
		reader.run("show", id).exits(0, `2 for "approve"`, `to Coder, done: {"verdict":"reject"}`)
		reader.run("show", id, "--expect", "/verdict=reject").exits(5, "not as expected from Style")
	}

	// With no agreement, every result has to be as expected. One question holds up a group that needs all.
	id = m.run(review...).exits(0).id()
	asking := taskOf(coder)
	coder.Call("ask", JSON{"id": asking, "question": "Which part?"}).OK()
	m.run("show", id, "--wait").exits(3, "asks: Which part?", "replyslip answer "+asking)
	coder.Complete(asking, `{"verdict":"reject"}`).OK()
	style.Complete(taskOf(style), `{"verdict":"approve"}`).OK()
	speed.Complete(taskOf(speed), `{"verdict":"approve"}`).OK()
	m.run("show", id, "--expect", "/verdict=approve").exits(5, "not as expected from Coder")

	late := m.run(append(review, "--agree-on", "", "--timeout", "1ms", "--cancel-on-timeout", "--json")...).exits(4)
	require.Equal(t, `["","impossible",3]`, gjson.Get(late.stdout, "[group.agree_on,group.status,threads.#]").Raw)
	id = m.run(review...).exits(0).id()
	person.run("cancel", id).exits(0)
	m.run("show", id).exits(2, "impossible")
	person.run("send", "Coder,Style", "Review", "--as-me").exits(1, "only an agent can send to a group")
}

func TestTheCommandsThatChangeAnAgent(t *testing.T) {
	t.Parallel()
	_, m, planner, coder := twoAgentMachine(t)
	planner.Call("save_template", JSON{"name": "review", "description": "Review", "result_schema": JSON{}}).OK()
	described := func() string {
		return planner.Call("list_agents", JSON{}).OK().Get(`agents.#(name=="Coder").description`).Str
	}

	m.run("agent", "add", "Coder", "--description", "Writes Go").exits(0)
	require.Equal(t, "Writes Go", described())
	m.run("agent", "set", "Coder", "--template", "review", "--pool", "pool:crew", "--daily-send-cap", "5").
		exits(0, "Writes Go", "Templates\n  review", "Pools\n  crew", "cap\n  5")
	m.run("agent", "set", "Coder", "--template", "nope").exits(1, `--template names "nope"`)
	cleared := m.run("agent", "set", "Coder", "--description", "", "--template", "", "--daily-send-cap", "None")
	require.Equal(t, "Coder is changed.\n\nPools\n  crew\n", cleared.exits(0).stdout)

	m.run("agent", "pause", "Planner").exits(0)
	m.run("agent", "list").exits(0, "paused: Planner")
	m.run("send", "Coder", "Work").exits(1, "paused")
	m.run("agent", "resume", "Planner").exits(0)
	m.run("agent", "remove", "Coder", "Nobody").exits(1, `no agent named "Nobody"`)
	coder.Call("whoami", JSON{}).OK()
	m.run("agent", "remove", "Coder").exits(0, "revoked")
	require.Empty(t, m.read(".replyslip/agents/Coder.json"))
	m.run("send", "Coder", "Work").exits(1)
}
