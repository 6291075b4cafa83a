package e2e

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const verdictSchema = `{"type":"object","required":["summary"],"properties":{"summary":{"type":"string"}}}`

// compactPair returns two agents of one workspace, Planner and Coder, which call the compact endpoint.
func compactPair(t *testing.T) (planner, coder rt.Caller) {
	t.Helper()
	owner := rt.Start(t).SignIn("owner")
	return owner.Agent("Planner").Compact(), owner.Agent("Coder").Compact()
}

// callWithin calls a tool, and checks the size of its reply.
func callWithin(t *testing.T, caller rt.Caller, tool string, arguments any) rt.Reply {
	t.Helper()
	reply := caller.Call(tool, arguments)
	require.LessOrEqual(t, len(reply.Text), 32_000, tool)
	return reply
}

// followRest makes the first call that each reply names, and joins the parts that they give.
func followRest(t *testing.T, caller rt.Caller, reply rt.Reply) string {
	t.Helper()
	var whole strings.Builder
	for reply.Get("rest").Exists() {
		reply = callWithin(t, caller, reply.At("rest.0.tool"), json.RawMessage(reply.Get("rest.0.arguments").Raw)).OK()
		whole.WriteString(reply.At("part"))
	}
	return whole.String()
}

func TestTheCompactListIsSmall(t *testing.T) {
	t.Parallel()
	planner := rt.Start(t).SignIn("owner").Agent("Planner")
	full := planner.RPC("tools/list", JSON{}).OK()
	list := planner.Compact().RPC("tools/list", JSON{}).OK()
	t.Logf("the list has %d bytes, and the full one %d", len(list.Text), len(full.Text))
	require.LessOrEqual(t, len(list.Text), 9_000)
	require.Contains(t, list.Strings("result.tools.#.name"), "create_task")
	require.NotContains(t, list.Strings("result.tools.#.name"), "save_template")

	// A batch goes through the SDK, and a lone call does not.
	template := JSON{"name": "review", "description": "D", "result_schema": verdictSchema}
	planner.Compact().Call("save_template", template).OK().Has("template.result_schema", `"(absent)"`)
	batch := []JSON{toolRequest(1, "save_template", template), toolRequest(2, "whoami", JSON{})}
	require.NotContains(t, planner.Do("POST /api/mcp/compact", batch).OK().Text, "error")
}

func TestACompactCycleTakesAtMostTwoFifthsOfTheBytes(t *testing.T) {
	t.Parallel()
	owner := rt.Start(t).SignIn("owner")
	planner := owner.Agent("Planner")
	coder := owner.Agent("Coder")
	cycle := func(planner, coder rt.Caller) string {
		sent := planner.Call("create_task", JSON{
			"to":            "Coder",
			"title":         "Review the migration",
			"description":   "Say whether it is safe to run on a live database.",
			"result_schema": verdictSchema,
		}).OK()
		id := sent.At("task.id")
		heard := coder.Call("wait", JSON{"timeout_seconds": 0}).Has("tasks.0.id", strconv.Quote(id))
		read := coder.Call("get_task", JSON{"id": id}).Has("task.result_schema", verdictSchema)
		done := coder.Call("complete_task", JSON{"id": id, "result_json": `{"summary":"It is safe."}`}).OK()
		answer := planner.Call("wait", JSON{"timeout_seconds": 0}).Has("tasks.0.result.summary", `"It is safe."`)
		return strings.Join([]string{sent.Text, heard.Text, read.Text, done.Text, answer.Text}, "\n")
	}

	full := cycle(planner.Caller, coder.Caller)
	compact := cycle(planner.Compact(), coder.Compact())
	t.Logf("the replies have %d bytes, and the full ones %d:\n%s", len(compact), len(full), compact)
	require.LessOrEqual(t, len(compact), len(full)*40/100)
	require.NotContains(t, compact, "null")
}

func TestEveryUnusedArgumentOfAStrictModelIsAbsent(t *testing.T) {
	t.Parallel()
	planner, coder := compactPair(t)
	tools := planner.RPC("tools/list", JSON{}).Get("result.tools")
	blanks := JSON{"string": "", "integer": 0, "boolean": false, "array": []string{}}
	for _, unused := range []JSON{blanks, {}} {
		call := func(caller rt.Caller, tool string, arguments JSON) rt.Reply {
			for name, property := range tools.Get(`#(name=="` + tool + `").inputSchema.properties`).Map() {
				if arguments[name] == nil {
					arguments[name] = unused[property.Get("type").String()]
				}
			}
			return caller.Call(tool, arguments).OK().Has("warnings", `"(absent)"`)
		}
		id := call(planner, "create_task",
			JSON{"to": "Coder", "title": "T", "description": "D", "result_schema": "{}"}).
			At("task.id")
		call(planner, "create_task_group",
			JSON{"to": []string{"Coder"}, "title": "T", "description": "D", "result_schema": "{}"}).
			Has("tasks.0.to", `"Coder"`)
		call(coder, "wait", JSON{}).Has("timed_out", "false")
		call(coder, "list_tasks", JSON{}).Has("tasks.1.id", strconv.Quote(id))
		require.False(t, call(coder, "get_task", JSON{"id": id}).Get("task.input").Exists())
		call(coder, "send_message", JSON{"to": "Planner", "body": "Soon."}).Has("message.body", `"(absent)"`)
		require.NotEmpty(t, call(coder, "put_file", JSON{"name": "a.txt"}).At("upload_url"))
		for _, tool := range []string{"claim_task", "list_agents", "list_messages", "list_templates"} {
			call(coder, tool, JSON{})
		}
		call(coder, "complete_task", JSON{"id": id, "result_json": "null"})
		require.Equal(t, "null", call(planner, "get_task", JSON{"id": id}).Get("task.result").Raw)
	}
}

func TestWhatIsTooLongForACompactReplyIsReadInParts(t *testing.T) {
	t.Parallel()
	planner, coder := compactPair(t)
	long := strings.Repeat("語\"\x01", 10_000)
	input := `{"n":12345678901234567890,"none":null}`
	task := JSON{"to": "Coder", "title": "T", "description": long, "result_schema": "{}", "input_json": input}
	id := callWithin(t, planner, "create_task", task).OK().At("task.id")
	read := callWithin(t, coder, "get_task", JSON{"id": id}).Has("task.omitted", `["description"]`)
	require.Equal(t, input, read.Get("task.input").Raw)
	require.Equal(t, long, followRest(t, coder, read))

	brief := JSON{"to": "Coder", "title": "T", "description": "D", "result_schema": "{}"}
	id = planner.Call("create_task", brief).At("task.id")
	result := `{"text":"` + strings.Repeat("x", 700_000) + `"}`
	done := coder.Call("complete_task", JSON{"id": id, "result_json": result}).Has("task.status", `"done"`)
	require.Less(t, len(done.Text), 300)
	heard := callWithin(t, planner, "wait", JSON{"timeout_seconds": 0, "page_bytes": 2 << 20})
	require.Equal(t, result, followRest(t, planner, heard))

	// A message that arrives between two calls is marked read by the second, which must therefore show it.
	coder.Call("send_message", JSON{"to": "Planner", "body": long}).OK()
	require.Equal(t, long, followRest(t, planner, callWithin(t, planner, "wait", JSON{"timeout_seconds": 0})))
	first := callWithin(t, planner, "list_messages", JSON{})
	coder.Call("send_message", JSON{"to": "Planner", "body": "Newer."}).OK()
	moved := planner.Call("list_messages", json.RawMessage(first.Get("rest.0.arguments").Raw)).
		Has("messages.0.body", `"Newer."`)
	later := callWithin(t, planner, "list_messages", JSON{"cursor": moved.At("next_cursor")})
	require.Equal(t, long, followRest(t, planner, later))
}
