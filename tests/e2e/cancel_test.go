package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func toolRequest(id any, tool string, arguments JSON) JSON {
	return JSON{
		"jsonrpc": "2.0",
		"id":      id,
		"method":  "tools/call",
		"params":  JSON{"name": tool, "arguments": arguments},
	}
}

func callAs(caller rt.Caller, id any, tool string, arguments JSON) rt.Reply {
	return caller.Do("POST /api/mcp", toolRequest(id, tool, arguments)).OK()
}

func cancelCall(caller rt.Caller, id any) {
	notification := JSON{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": JSON{"requestId": id}}
	caller.Do("POST /api/mcp", notification).Is(202, "")
}

// unreadCount marks nothing read.
func unreadCount(agent rt.Agent) int {
	return len(agent.Call("wait", JSON{"peek": true, "timeout_seconds": 0}).OK().Strings("marks"))
}

// plannerInATerminal has a sender that is woken by a watcher.
func plannerInATerminal(t *testing.T) (relay *rt.Relay, owner rt.Owner, planner, coder rt.Agent, watcher poller) {
	t.Helper()
	relay, owner, planner, coder = pair(t)
	owner.Deliver(planner, inTmux("%1")).OK()
	return relay, owner, planner, coder, newPoller(relay, owner)
}

func TestACallThatTheSDKGivesUpOnEndsAndConsumesNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(proc.Root(), "tests", "clients", "typescript")
	_, err := os.Stat(filepath.Join(dir, "node_modules"))
	rt.Needs(t, err == nil, "Node 20 and the TypeScript clients, which make test installs")
	relay, owner, planner, coder, watcher := plannerInATerminal(t)
	other := relay.Replica()
	relay.StopClock()

	for tool, arguments := range map[string]JSON{"wait": {}, "create_task": with(JSON{"wait_seconds": 50})} {
		if tool == "wait" {
			planner.Send(coder, anyObject)
		}
		relay.Advance(time.Minute) // past the earlier wait
		call, err := json.Marshal(JSON{"name": tool, "arguments": arguments})
		require.NoError(t, err)
		node := proc.Command(t.TempDir(), rt.Settings{"AGENT_KEY": planner.Key},
			"node", filepath.Join(dir, "give-up.mjs"), relay.URL+"/api/mcp", other.URL+"/api/mcp", string(call))
		stdin, err := node.StdinPipe()
		require.NoError(t, err)
		client := start(t, node)
		rt.Eventually(t, "the call is held", func() bool {
			return owner.API("GET /agents/"+planner.ID).At("agent.reachability") == "waiting"
		})

		fmt.Fprintln(stdin)
		awaitOutput(t, client, "notifications/cancelled answered 202")
		awaitOutput(t, client, "tools/call answered 200")
		// A wait that had run its time would not take its record back, and on this clock that would still stand.
		rt.Eventually(t, "the "+tool+" has ended before its time", func() bool {
			return owner.API("GET /agents/"+planner.ID).At("agent.reachability") != "waiting"
		})

		id := coder.Call("list_tasks", JSON{"status": "open"}).At("tasks.0.id")
		coder.Complete(id, `{}`).OK()
		polled := watcher.poll().Has("wakes.#.task_id", "["+quoted(id)+"]")
		watcher.ack(polled.At("wakes.0.id")).OK()
		require.Contains(t, callAs(planner.Caller, "after", "wait", JSON{"timeout_seconds": 0}).Text, id)
		require.NoError(t, stdin.Close())
		require.Zero(t, client.Wait())
	}
}

func TestALateCancellationRestoresTheUnreadMarkAndTheTerminalWake(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder, watcher := plannerInATerminal(t)
	other := relay.Replica()
	relay.StopClock()
	result := func() string {
		id := planner.Send(coder, anyObject)
		coder.Complete(id, `{}`).OK()
		return id
	}

	for tool, reason := range map[string]string{"wait": "result", "get_task": "result", "list_messages": "message"} {
		arguments := JSON{"timeout_seconds": 0}
		if tool == "list_messages" {
			coder.Call("send_message", JSON{"to": "Planner", "body": "Hello"}).OK()
		} else {
			arguments["id"] = result()
		}
		callAs(planner.Caller, tool, tool, arguments)
		require.Zero(t, unreadCount(planner), tool)
		watcher.poll().Has("wakes", "[]")

		relay.Advance(10 * time.Second)
		cancelCall(planner.Via(other), tool)
		cancelCall(planner.Caller, tool)
		require.Equal(t, 1, unreadCount(planner), tool)
		watcher.poll().Has("wakes.#.reason", "["+quoted(reason)+"]")
		planner.Call(tool, arguments).OK()
		require.Zero(t, unreadCount(planner), tool)
	}

	callAs(planner.Caller, "too late", "get_task", JSON{"id": result()})
	relay.Advance(11 * time.Second)
	cancelCall(planner.Caller, "too late")
	require.Zero(t, unreadCount(planner))
}

func TestACancellationTouchesOnlyItsOwnKeyAndID(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t)
	secondKey := relay.Visitor().WithBearer(owner.API("POST /agents/" + planner.ID + "/keys").At("key.secret"))
	id := planner.Send(coder, anyObject)
	held := holdWait(t, relay, owner, planner, func() rt.Reply { return callAs(planner.Caller, 7, "wait", JSON{}) })
	cancelOthers := func() {
		cancelCall(planner.Caller, 8)
		cancelCall(planner.Caller, "7")
		cancelCall(secondKey, 7)
		cancelCall(coder.Caller, 7)
	}

	cancelOthers()
	coder.Complete(id, `{}`).OK()
	require.Contains(t, (<-held).Text, `\"status\":\"done\"`)
	cancelOthers()
	require.Zero(t, unreadCount(planner))
}

func TestACancellationThatOvertakesItsCallHasTheAnswerDeliveredTwice(t *testing.T) {
	t.Parallel()
	relay, _, planner, coder := pair(t)
	relay.StopClock()
	id := planner.Send(coder, anyObject)
	coder.Complete(id, `{}`).OK()

	cancelCall(planner.Caller, 7)
	require.Contains(t, callAs(planner.Caller, 7, "wait", JSON{}).Text, id)
	require.Equal(t, 1, unreadCount(planner))

	// A client that starts again uses the same ids.
	relay.Advance(time.Minute)
	require.Contains(t, callAs(planner.Caller, 7, "wait", JSON{}).Text, id)
	require.Zero(t, unreadCount(planner))
}

func TestOneCallOfABatchCanBeCancelled(t *testing.T) {
	t.Parallel()
	_, _, planner, coder := pair(t)
	kept, dropped := planner.Send(coder, anyObject), planner.Send(coder, anyObject)
	batch := []JSON{toolRequest(1, "get_task", JSON{"id": kept}), toolRequest(2, "get_task", JSON{"id": dropped})}
	coder.Do("POST /api/mcp", batch).OK()
	cancelCall(coder.Caller, 2)
	unread(coder).Has("tasks.#.id", "["+quoted(dropped)+"]")
}
