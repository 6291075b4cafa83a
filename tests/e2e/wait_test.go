package e2e

import (
	"context"
	"net/http"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// unread is a wait that does not wait.
func unread(agent rt.Agent) rt.Reply { return agent.Call("wait", JSON{"timeout_seconds": 0}).OK() }

// holdWait starts a call that waits, and returns once the agent shows as waiting.
func holdWait(t *testing.T, relay *rt.Relay, owner rt.Owner, agent rt.Agent, call func() rt.Reply) <-chan rt.Reply {
	t.Helper()
	relay.Advance(time.Minute) // past any earlier wait
	answered := make(chan rt.Reply, 1)
	go func() { answered <- call() }()
	rt.Eventually(t, "the agent is waiting", func() bool {
		return owner.API("GET /agents/"+agent.ID).At("agent.reachability") == "waiting"
	})
	return answered
}

func TestWaitReturnsWhatIsUnread(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder, watcher := localPair(t)
	id := planner.Send(coder, anyObject)
	unread(planner).Has("@this", `{"timed_out":true,"tasks":[],"messages":[],"pending":["`+id+`"],"next_cursor":null}`)
	planner.Call("send_message", JSON{"to": "Coder", "body": "Hello"}).OK()
	for range 2 {
		unread(coder).Has("tasks.#.id", `["`+id+`"]`).Has("tasks.0.read_at", "null").Has("messages.#.body", `["Hello"]`)
	}
	require.NotEmpty(t, coder.Task(id).At("task.read_at"))
	coder.Call("list_messages", nil).OK()
	unread(coder).Has("timed_out", "true")
	watcher.poll().Has("wakes", "[]")

	planner.Call("send_message", JSON{"to": "Coder", "body": "Also", "task_id": id}).OK()
	coder.Call("ask", JSON{"id": id, "question": "Q"}).OK()
	unread(coder).Has("tasks.#", "1") // asking did not show it the message
	unread(planner).Has("tasks.0.question", `"Q"`)
	planner.Task(id)

	answered := holdWait(t, relay, owner, planner, func() rt.Reply {
		return planner.Via(relay.Replica()).Call("wait", nil)
	})
	coder.Complete(id, `{"n":1}`).OK()
	(<-answered).Has("timed_out", "false").Has("tasks.0.result", `{"n":1}`).Has("pending", "[]")
	unread(planner).Has("timed_out", "true")
	planner.Call("wait", JSON{"task_ids": []string{id, id}}).Has("tasks.#", "1")
	planner.Call("wait", JSON{"task_ids": []string{id, unknownID}}).Refused("not_found")
	planner.Call("wait", JSON{"timeout_seconds": 1}).Has("timed_out", "true")
}

func TestAWaitThatBeginsAsTheAnswerCommitsReturnsIt(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t)
	replica := twoReplicas(relay)
	for round := range 60 {
		id := planner.Send(coder, anyObject)
		// A missed hint would show as a wait of 50 s, which this client gives up.
		rt.Together(2, func(i int) rt.Reply {
			if i == 0 {
				return coder.Complete(id, "{}").OK()
			}
			return planner.Via(replica(round)).Within(45*time.Second).Call("wait", nil).Has("tasks.#.id", `["`+id+`"]`)
		})
	}
}

func TestSendAndWait(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t)
	planner.Call("create_task", with(JSON{"wait_seconds": 1})).
		Has("timed_out", "true").
		Has("progress.state", `"awaiting_poll"`)
	result := `{"text":"` + strings.Repeat("r", 10_000) + `"}`
	answered := holdWait(t, relay, owner, planner, func() rt.Reply {
		return planner.Call("create_task", with(JSON{"wait_seconds": 50, "idempotency_key": "k"}))
	})
	coder.Complete(unread(coder).At("tasks.1.id"), result).OK()
	(<-answered).Has("timed_out", "false").Has("task.result", result)
	rt.Eventually(t, "the agent no longer shows as waiting", func() bool {
		return owner.API("GET /agents/"+planner.ID).At("agent.reachability") == "manual"
	})
	unread(planner).Has("timed_out", "true")
	planner.Call("create_task", with(JSON{"wait_seconds": 5, "idempotency_key": "k"})).
		Has("replayed", "true").
		Has("task.status", `"done"`)
}

// Not parallel, since it counts the goroutines of the whole process.
func TestAnAbandonedWaitConsumesNothingAndIsFreed(t *testing.T) {
	relay, _, planner, coder := pair(t)
	held := func() int {
		var stacks strings.Builder
		require.NoError(t, pprof.Lookup("goroutine").WriteTo(&stacks, 2))
		return strings.Count(stacks.String(),
			"wait.Service.Wait(") + strings.Count(stacks.String(), "Call).awaitNews(")
	}
	id := planner.Send(coder, anyObject)
	ctx, abandon := context.WithCancel(t.Context())
	defer abandon()
	ways := []struct{ path, body string }{
		{"/api/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wait"}}`},
		{"/api/v1/tools/wait", `{}`},
	}
	for _, way := range slices.Repeat(ways, 50) {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, relay.URL+way.path, strings.NewReader(way.body))
		require.NoError(t, err)
		req.Header = http.Header{"Authorization": {"Bearer " + planner.Key}, "Content-Type": {"application/json"}}
		go func() {
			if res, err := http.DefaultClient.Do(req); err == nil {
				res.Body.Close()
			}
		}()
	}
	rt.Eventually(t, "more waits are held than there are connections", func() bool { return held() == 200 })
	coder.Task(id)
	abandon()
	rt.Eventually(t, "the waits are gone", func() bool { return held() == 0 })
	coder.Complete(id, "{}").OK()
	unread(planner).Has("tasks.0.status", `"done"`)
}

func TestAHeldWaitEndsWithItsKeyOrItsRelay(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t)
	key := owner.API("POST /agents/" + coder.ID + "/keys").OK()
	answered := holdWait(t, relay, owner, coder, func() rt.Reply {
		return relay.Visitor().WithBearer(key.At("key.secret")).Call("wait", nil)
	})
	owner.API("POST /agents/" + coder.ID + "/keys/" + key.At("key.id") + "/revoke").OK()
	id := planner.Send(coder, anyObject)
	require.NotContains(t, (<-answered).Refused("unauthorized").Text, id)

	answered = holdWait(t, relay, owner, planner, func() rt.Reply { return planner.Call("wait", nil) })
	relay.Stop()
	(<-answered).Has("timed_out", "true").Has("pending", `["`+id+`"]`)
}

func TestPagesOfTheLargestTasks(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t)
	ids := slices.Concat(rt.Together(4, func(int) (ids []string) {
		for range 124 {
			ids = append(ids, planner.Send(coder, anyObject))
		}
		return ids
	})...)
	// One is made the largest, and the rest copy its stored form.
	largest := planner.Call("create_task", with(JSON{
		"title":       strings.Repeat("\x01", 200),
		"description": strings.Repeat("d", 32_000),
		"input":       strings.Repeat("i", 1<<20-2),
	})).OK().At("task.id")
	relay.Exec(
		`update tasks.tasks t set status = 'done', completed_at = now(), sender_unread = 1,
			title = l.title, description = l.description,
		input = l.input, input_bytes = l.input_bytes, result = l.input, result_bytes = l.input_bytes
			from tasks.tasks l where l.id = $1`,
		largest)
	ids = append(ids, largest)
	for range 3 { // fields that a list includes, in characters that JSON must escape
		id := planner.Call("create_task", with(JSON{"description": strings.Repeat("\x01", 4000)})).OK().At("task.id")
		coder.Complete(id, "{}").OK()
		ids = append(ids, id)
	}
	require.ElementsMatch(t, ids, readAll(t, coder, "list_tasks", JSON{}, "tasks.#.id", 32<<10))
	require.ElementsMatch(t, ids, readAll(t, planner, "wait", JSON{"page_bytes": 200_000}, "tasks.#.id", 200_000))
	unread(planner).Has("timed_out", "true")
}
