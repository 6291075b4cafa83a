package e2e

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// twoAgentMachine acts as Planner, and holds Coder's key too.
func twoAgentMachine(t *testing.T) (*rt.Relay, machine, rt.Agent, rt.Agent) {
	t.Helper()
	relay := rt.Start(t)
	m := signedInMachine(t, relay)
	m.run("agent", "add", "Planner", "Coder").exits(0)
	return relay, m.with("REPLYSLIP_AGENT", "Planner"), m.agent(relay, "Planner"), m.agent(relay, "Coder")
}

func TestSendAndShowExitByOutcome(t *testing.T) {
	t.Parallel()
	_, m, planner, coder := twoAgentMachine(t)
	m.with("REPLYSLIP_AGENT", "").run("send", "Coder", "Hello").exits(1, "--as", "Coder, Planner")
	m.run("send", "coder", "Hello").exits(1, "Did you mean Coder?")
	m.run("send", "Coder", "Hello", "--schema", "schema.json").exits(1, "@FILE")
	m.run("send", "Coder", "Hello", "--schema", `{"required":"a"}`).exits(1, "/required must be array")
	m.run("send", "Coder", "Hello", "--description", "@"+m.write("latin1", "caf\xe9")).exits(1, "not UTF-8")

	cmd := m.command("send", "Coder", "Count", "--description", "-", "--schema",
		"@"+m.write("schema.json", "\uFEFF{\r\n\"type\": \"array\"\r\n}\r\n"))
	cmd.Stdin = strings.NewReader("line 1\nline 2\n")
	id := strings.TrimSpace(m.finish(cmd).exits(0).stdout)
	coder.Task(id).Has("task.description", `"line 1\nline 2\n"`).Has("task.result_schema", `{"type":"array"}`)
	m.run("show", id).exits(4, "from Planner to Coder", "Progress\n  read for ", "  line 2")
	m.run("show", id, "--timeout", "1ms").exits(4)
	coder.Call("ask", JSON{"id": id, "question": "To what?"}).OK()
	m.run("show", id, "--wait").exits(3, "To what?")
	m.run("call", "send_message", `{"to":"Coder","task_id":"`+id+`","body":"To one"}`).exits(0)
	m.run("show", id).exits(4, "Message from Planner\n  To one")
	coder.Complete(id, "[9007199254740993]").OK()
	m.run("show", id).exits(0, "Result\n  [9007199254740993]")
	require.JSONEq(t, planner.Task(id).Get("{task,messages,progress}").Raw, m.run("show", id, "--json").exits(0).stdout)
	m.run("show", "7").exits(1, "replyslip tasks")

	for _, end := range []struct {
		tool, output string
		status       int
	}{
		{"complete_task", "\nplain text\n", 0},
		{"fail_task", "(declined): plain text", 2},
		{"ask", "Coder asks: plain text", 3},
	} {
		waiting := m.start("send", "Coder", "Hello", "--wait")
		id := awaitOutput(t, waiting, `sent task (\S+);`)[1]
		coder.Call(end.tool, JSON{
			"id":       id,
			"result":   "plain text",
			"reason":   "plain text",
			"question": "plain text",
		}).OK()
		require.Equal(t, end.status, waiting.Wait())
		require.Contains(t, waiting.Output.String(), end.output)
	}
	m.run("send", "Coder", "Hello", "--timeout", "1ms").exits(4, "no answer yet (awaiting_poll", "replyslip show")
}

func TestSendTakesATemplateAndInput(t *testing.T) {
	t.Parallel()
	_, m, planner, coder := twoAgentMachine(t)
	planner.Call("save_template", JSON{
		"name":          "sum",
		"description":   "Add up",
		"result_schema": JSON{"type": "integer"},
		"input_schema":  JSON{"type": "array"},
	}).OK()
	m.run("send", "Coder", "Add", "--template", "sum", "--input", "{}").exits(1, "must be array")
	m.run("send", "Coder", "Add", "--template", "sum", "--input", "input.json").exits(1, "--input", "@FILE")
	m.run("send", "Coder", "Add", "--template", "sum", "--schema", "{}").exits(1, "template")
	m.run("send", "Coder", "Add", "--description", "-", "--input", "-").exits(1, "only one of")

	id := strings.TrimSpace(m.run("send", "Coder", "Add", "--template", "sum", "--input",
		"@"+m.write("input.json", "[9007199254740993]\r\n")).exits(0).stdout)
	coder.Task(id).Has("task.result_schema", `{"type":"integer"}`)
	part := coder.Call("create_task", JSON{
		"to":            "Planner",
		"title":         "A part",
		"description":   "Of it",
		"result_schema": JSON{},
		"parent_id":     id,
	}).OK().At("task.id")
	m.run("show", id).exits(4, "Input\n  [9007199254740993]", "Subtasks\n  "+part+" to Planner, open: A part")
}

func TestWaitingIsHeldByTheRelayAndOutlastsItsRestart(t *testing.T) {
	t.Parallel()
	relay, m, _, coder := twoAgentMachine(t)
	waiting := m.start("send", "Coder", "Hello", "--wait")
	id := awaitOutput(t, waiting, `sent task (\S+);`)[1]
	rt.Eventually(t, "the sender is seen to wait", func() bool {
		return coder.Call("list_agents", JSON{}).At(`agents.#(name=="Planner").reachability`) == "waiting"
	})
	relay.Stop()
	awaitOutput(t, waiting, "trying again")
	relay.Restart()
	coder.Complete(id, `"Hi"`).OK()
	require.Zero(t, waiting.Wait())
	require.Contains(t, waiting.Output.String(), "\nHi\n")
}

func TestListingTasksInAPipeAndOnATerminal(t *testing.T) {
	t.Parallel()
	relay, m, planner, coder := twoAgentMachine(t)
	for range 120 {
		planner.Send(coder, anyObject)
	}
	const hostile = "a\x1b]0;owned\a\u009b2J\tb\r\nc"
	id := coder.Call("create_task", JSON{
		"to":            "Planner",
		"title":         hostile,
		"description":   hostile,
		"result_schema": JSON{},
	}).At("task.id")
	relay.SignIn("owner").Agent("Third").Send(coder, anyObject)

	require.Regexp(t, "^"+id+"\topen\tCoder\tPlanner\t\\d+s\ta[^\t\n]+ b c\n$",
		m.run("tasks", "--role", "received").exits(0).stdout)
	require.Equal(t, 121, strings.Count(m.run("tasks", "--limit", "500").stdout, "\n"))
	require.Equal(t, 122, strings.Count(m.with("REPLYSLIP_AGENT", "").run("tasks", "--limit", "500").stdout, "\n"),
		"the owner sees the workspace")
	require.JSONEq(t, `{"tasks":[]}`, m.run("tasks", "--status", "done", "--json").stdout)
	listed := m.run("tasks", "--limit", "1", "--json").stdout
	require.Equal(t, hostile, gjson.Get(listed, "tasks.0.title").Str)

	terminal, err := pty.Start(m.command("tasks", "--limit", "2"))
	require.NoError(t, err)
	defer terminal.Close()
	table, _ := io.ReadAll(terminal) // a terminal ends with an error
	require.Regexp(t, `^ID {36}STATUS  FROM     TO       AGE +TITLE\r\n`+id+`  open    Coder    Planner  `,
		string(table))
	for _, printed := range []string{string(table), listed, m.run("show", id).stdout} {
		require.NotRegexp(t, "[\x1b\a\u009b]", printed)
	}
}

func TestWorkMakesAProgramAnAgent(t *testing.T) {
	t.Parallel()
	_, m, planner, coder := twoAgentMachine(t)
	const needsN = `{"type":"object","required":["n"]}`
	for _, c := range []struct{ schema, script, status, outcome string }{
		{
			`{"type":"string"}`,
			`echo "$REPLYSLIP_AGENT: $(cat "$REPLYSLIP_SCHEMA_FILE")"`,
			"done",
			`^"Coder: \{\\"type\\":\\"string\\"\}"$`,
		},
		{needsN, `printf '{"n": 9007199254740993}\r\n'`, "done", `^\{"n":9007199254740993\}$`},
		{
			needsN,
			`if grep -q "must have required property 'n'"; then echo '{"n":2}'; else echo '{}'; fi`,
			"done",
			`^\{"n":2\}$`,
		},
		{needsN, `echo try >> ~/tries; echo Sure!`, "failed", `in 3 tries.*not JSON.*must be object`},
		{needsN, `echo '{"n":1}'; printf 'out of\0 memory' >&2; exit 3`, "failed", `exit status 3\. out of. memory`},
	} {
		id := planner.Send(coder, c.schema)
		m.run("work", "--as", "Coder", "--once", "--", "sh", "-c", c.script).exits(0)
		task := planner.Task(id).Has("task.status", quoted(c.status))
		require.Regexp(t, c.outcome, cmp.Or(task.At("task.fail_reason"), task.Get("task.result").Raw), c.script)
	}
	require.Equal(t, "try\ntry\ntry\n", m.read("tries"))

	id := planner.Send(coder, needsN)
	m.run("work", "--as", "Coder", "--", "no-such-program").exits(1, "not found")
	m.run("work", "--as", "Coder", "--once", "--timeout", "50ms", "--", "sh", "-c", "sleep 600 & wait").exits(0)
	planner.Task(id).Has("task.fail_reason", `"The worker's program timed out after 50ms."`)
}

func TestAWorkerOutlivesTheRelayAndLeavesItsTaskOpenWhenStopped(t *testing.T) {
	t.Parallel()
	relay, m, planner, coder := twoAgentMachine(t)
	require.NoError(t, syscall.Mkfifo(m.path("answer"), 0o600))
	worker := m.start("work", "--as", "Coder", "--", "sh", "-c",
		`cat > ~/brief; echo "began $REPLYSLIP_TASK_ID" >&2; cat ~/answer`)
	id := planner.Send(coder, anyObject)
	awaitOutput(t, worker, "began "+id)
	// A renewal may have moved the lease's end since.
	leaseEnd := regexp.MustCompile(`"lease_expires_at":\s*"[^"]*",`)
	require.JSONEq(t,
		leaseEnd.ReplaceAllString(planner.Task(id).Get("task").Raw, ""),
		leaseEnd.ReplaceAllString(gjson.Get(m.read("brief"), "task").Raw, ""))
	// A second worker may start, and leaves the first one's task alone.
	m.run("work", "--as", "Coder", "--once", "--", "false").exits(0)
	planner.Task(id).Has("task.status", `"open"`)

	relay.Stop()
	m.write("answer", "{}")
	awaitOutput(t, worker, "cannot reach the relay")
	relay.Restart()
	m.run("show", id, "--wait").exits(0)

	id = planner.Send(coder, anyObject)
	awaitOutput(t, worker, "began "+id)
	require.Zero(t, worker.Signal(syscall.SIGHUP))
	planner.Task(id).Has("task.status", `"open"`)
}
