package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// repeated is a JSON array of item, of just under size bytes.
func repeated(item string, size int) string {
	return "[" + strings.Repeat(item+",", size/(len(item)+1)-2) + item + "]"
}

func rawToolCall(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call",` +
		`"params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}

// outcomeOf is the code of a tool's refusal or of an HTTP error, and "" for a success.
func outcomeOf(reply rt.Reply) string {
	if reply.Status != http.StatusOK {
		return reply.Code()
	}
	if !reply.Get("result.isError").Bool() {
		return ""
	}
	return regexp.MustCompile(`"error":"(\w+)"`).FindStringSubmatch(reply.At("result.content.0.text"))[1]
}

// This test runs alone. Beside others, its 440 callers can starve each other for the 10 s in which a new connection
// must send its headers.
func TestFloodsOfLargeCallsStayWithinServesMemory(t *testing.T) {
	process, relay := awaitServing(t, serveCommand(t, t.TempDir(), rt.Settings{"DATABASE_URL": rt.NewDatabase(t)}))
	status := fmt.Sprintf("/proc/%d/status", process.PID())
	_, err := os.Stat(status)
	rt.Needs(t, err == nil, "Linux's /proc")
	owner := relay.SignIn("owner")
	planner, coder := owner.Agent("Planner"), owner.Agent("Coder")

	const nearly4MiB = 4<<20 - 1000
	maps := repeated(`{"":0}`, nearly4MiB)
	oversized := rawToolCall("create_task",
		`{"to":"Coder","title":"T","description":"D","result_schema":{},"idempotency_key":"k","input":`+maps+`}`)
	endlessList := rawToolCall("wait", `{"task_ids":`+repeated(`""`, nearly4MiB)+`}`)
	hugeMeta := `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"x":` + maps + `}}}`
	result := repeated(`{"":0}`, 1<<20)
	large := planner.Send(coder, `{}`)
	coder.Complete(large, `"`+strings.Repeat("x", 1<<20-2)+`"`).OK()

	var calls []func()
	flood := func(count int, call func() rt.Reply, outcomes ...string) {
		for range count {
			calls = append(calls, func() { require.Contains(t, append(outcomes, "overloaded"), outcomeOf(call())) })
		}
	}
	flood(4, func() rt.Reply { return planner.Do("POST /api/mcp", oversized) }, "too_large")
	flood(12, func() rt.Reply { return planner.Do("POST /api/mcp", endlessList) }, "validation_error")
	flood(4, func() rt.Reply { return planner.Do("POST /api/mcp", hugeMeta) }, "too_large")
	flood(230, func() rt.Reply {
		return relay.Visitor().API("POST /auth/request-code", strings.NewReader(maps))
	}, "too_large")
	flood(150, func() rt.Reply {
		return planner.Do("POST /api/mcp", rawToolCall("get_task", `{"id":"`+large+`"}`))
	}, "")
	for range 40 {
		id := planner.Send(coder, `{"type":"array","items":{"type":"object"}}`)
		completion := rawToolCall("complete_task", `{"id":"`+id+`","result":`+result+`}`)
		flood(1, func() rt.Reply { return coder.Do("POST /api/mcp", completion) }, "")
	}
	rt.Together(len(calls), func(i int) bool {
		calls[i]()
		return true
	})

	text, err := os.ReadFile(status)
	require.NoError(t, err)
	kilobytes, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(text))[1])
	require.NoError(t, err)
	t.Logf("serve's peak was %d MB", kilobytes/1000)
	require.Less(t, kilobytes, 625_000)
}

func TestEachRouteHasABodyLimitThatFitsIt(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t)
	escaped := func(length int) string { return `"` + strings.Repeat(`\u00e9`, length) + `"` }
	id := planner.Send(coder, anyObject)
	coder.Call("ask", JSON{"id": id, "question": Raw(escaped(8000))}).OK()
	owner.API("POST /tasks/"+id+"/answer", JSON{"answer": Raw(escaped(8000)), "question": Raw(escaped(8000))}).OK()
	schema := Raw(`{"description":` + escaped(10_000) + `}`)
	owner.API("POST /templates", JSON{"name": "t", "description": Raw(escaped(4000)), "result_schema": schema}).OK()
	headers := JSON{}
	for i := range 20 {
		headers[fmt.Sprint("X-", i)] = Raw(`"` + strings.Repeat(`\u0061`, 2000) + `"`)
	}
	owner.Deliver(coder, webhookTo("https://example.com/hook", JSON{"type": "headers", "headers": headers})).OK()

	padded := `{"email":"a@example.com"}` + strings.Repeat(" ", 64<<10)
	require.Contains(t, relay.Visitor().API("POST /auth/request-code", padded).Is(413, "too_large").Text, "64 KiB")
	// Without a length, the limit is found by reading.
	relay.Visitor().API("POST /auth/request-code", io.MultiReader(strings.NewReader(padded))).Is(413, "too_large")
}

func TestAClientThatSendsAllBeforeItReadsGetsIts413(t *testing.T) {
	t.Parallel()
	relay, _, planner, _ := pair(t)
	const size = 40 << 20
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(relay.URL, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn,
		"POST /api/mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		planner.Key, size, strings.Repeat(" ", size))
	require.NoError(t, err)

	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusRequestEntityTooLarge, res.StatusCode)
	require.Contains(t, string(text), "4 MiB")
}

func TestStalledUploadsGiveWayToAWorkspaceThatHoldsLess(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t, withPrivatePort)
	// Twelve of these fill all that busy workspaces may take.
	refusals := make(chan rt.Reply, 12)
	never, finish := io.Pipe()
	defer func() { _ = finish.Close() }()
	for i := range cap(refusals) {
		staller := relay.SignIn(fmt.Sprintf("staller%d", i)).Agent("Staller")
		body := io.MultiReader(strings.NewReader(strings.Repeat(" ", 64<<10)), never)
		go func() { refusals <- staller.Do("POST /api/mcp", body) }()
	}
	rt.Eventually(t, "the uploads hold their room", func() bool {
		return metric(t, relay, "replyslip_budget_used_ratio", `budget="uploads"`) == 0.75
	})

	id := planner.Send(coder, anyObject)
	coder.Complete(id, `{"text":"`+strings.Repeat("x", 900<<10)+`"}`).OK()
	(<-refusals).Is(503, "overloaded")

	require.NoError(t, finish.Close())
	for range cap(refusals) - 1 {
		<-refusals
	}
}
