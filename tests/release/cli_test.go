package release_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/pkg/wake"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestTheOldCLISetsUpAgents(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	m.run("agent", "add", "Coder", "--driver", "tmux", "--target", "blue", "--pool", "crew").exits(0)
	require.Regexp(t, `Coder\ttmux\tblue\t.*\tcrew\n`, m.run("agent", "list").exits(0))
	m.run("doctor", "Planner").exits(0, "ok    url", "ok    key")

	code := regexp.MustCompile(`rjc_[\w-]+`).FindString(m.run("join-code").exits(0))
	elsewhere := newMachine(t, m.relay)
	elsewhere.run("register", "--name", "Remote", "--join-code", "rjc_unknown").exits(1, "does not know that join code")
	elsewhere.run("register", "--name", "Remote", "--join-code", code).exits(0)
	elsewhere.run("call", "whoami").exits(0, `"name":"Remote"`)
	m.run("agent", "add", "Remote", "--force").exits(0)
	m.agent("Remote").Call("whoami", nil).OK()

	session := m.relay.Visitor().WithSession(gjson.Get(m.read(".replyslip/login.json"), "session").Str)
	m.run("logout").exits(0)
	session.API("GET /auth/me").Is(http.StatusUnauthorized, "unauthorized")
}

func TestTheOldCLISendsAndReadsTasks(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	coder := m.agent("Coder")
	m.run("send", "coder", "Review", "--as", "Planner").exits(1, "Did you mean Coder?")

	asking := m.run("send", "Coder", "Review", "--as", "Planner", "--schema", verdict, "--wait")
	id := asking.prints(`sent task (\S+);`)[1]
	coder.Call("ask", JSON{"id": id, "question": "Which branch?"}).OK()
	asking.exits(3, "Coder asks: Which branch?")
	m.run("answer", id, "main", "--as", "Planner").exits(0)
	coder.Call("ask", JSON{"id": id, "question": "By when?"}).OK()
	m.run("answer", id, "Friday").exits(0)
	m.run("show", id).exits(4, "from Planner to Coder", "Friday")
	coder.Complete(id, `{"verdict":"yes","big":9007199254740993}`).OK()
	m.run("show", id, "--wait", "--as", "Planner").exits(0, "9007199254740993")

	keyed := []string{"--deadline", "1h", "--input", "[1]", "--idempotency-key", "once"}
	byAgent := m.send("Coder", keyed...)
	require.Contains(t, m.send("Coder", keyed...), "nothing new was sent\n"+byAgent)
	m.run("cancel", byAgent, "No need", "--as", "Planner").exits(0)
	byOwner := m.send("Coder")
	m.run("cancel", byOwner).exits(0)
	m.run("show", byAgent).exits(2, "No need")

	m.run("tasks", "--status", "failed").exits(0, byAgent+"\tfailed\tPlanner\tCoder", byOwner)
	m.run("tasks", "--as", "Coder", "--role", "received").exits(0, id+"\tdone\tPlanner\tCoder")
}

func TestTheOldWorkerAnswersItsOwnTasksAndItsPools(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	m.run("agent", "add", "Coder", "--pool", "crew").exits(0)
	m.agent("Planner").Call("send_message", JSON{"to": "Coder", "body": "Hello"}).OK()
	earlier := m.send("Coder", "--schema", verdict)

	// The program answers well only once it has been told what was wrong.
	const program = `if grep -q "required property 'verdict'"; then echo '{"verdict":"yes"}'; else echo '{}'; fi`
	m.run("work", "--as", "Coder", "--", "sh", "-c", program)
	m.run("show", earlier, "--wait").exits(0, "yes")
	for _, to := range []string{"Coder", "pool:crew"} {
		m.awaitCoderWaiting()
		m.run("send", to, "Review", "--as", "Planner", "--schema", verdict, "--wait").exits(0, "yes")
	}
	impossible := m.send("Coder", "--schema", `{"type":"integer"}`)
	m.run("show", impossible, "--wait").exits(2, "in 3 tries")

	// The worker only peeks, so the message is still unread.
	m.agent("Coder").Call("wait", JSON{"timeout_seconds": 0}).OK().Has("messages.#", "1")
}

func TestTheOldWorkerStopsTheProgramOfACancelledTask(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	m.run("agent", "add", "Coder", "--pool", "crew").exits(0)
	worker := m.run("work", "--as", "Coder", "--", "sh", "-c", `echo "began $REPLYSLIP_TASK_ID" >&2; exec sleep 600`)
	for _, to := range []string{"Coder", "pool:crew"} {
		id := m.send(to)
		worker.prints("began " + id)
		m.run("cancel", id).exits(0)
		worker.prints("task " + id + " was dropped: it is closed")
	}

	// The old worker takes no lease on its own tasks, so today's must not run beside it.
	m.binary = rt.Binary(t, "replyslip")
	m.run("work", "--as", "Coder", "--once", "--", "true").exits(1, "already answering")
}

func TestTheOldHookWakesOnceForEachThing(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	m.run("connect", "claude", "--name", "Coder", "--hook").exits(0)
	// Claude Code takes this exit status for a wake.
	const woken = 2

	hook := m.fireStopHook()
	m.awaitCoderWaiting()
	id := m.send("Coder")
	hook.exits(woken, wake.Notice)
	m.agent("Planner").Task(id).Has("task.read_at", "null")

	// The task is still unread, but the hook tells the relay that it knows of it.
	hook = m.fireStopHook()
	rt.Eventually(t, "the hook has started", func() bool {
		return strings.Contains(m.run("doctor", "Coder").exits(0), "waiting in a Claude Code session")
	})
	m.awaitCoderWaiting()
	next := m.fireStopHook()
	require.Empty(t, hook.exits(0), "the next hook relieves it, and it has had no news")
	m.agent("Planner").Call("send_message", JSON{"to": "Coder", "body": "Hello"}).OK()
	next.exits(woken, wake.Notice)
}

// fireStopHook does what Claude Code does at the end of a turn.
func (m machine) fireStopHook() running {
	m.t.Helper()
	var args []string
	for _, arg := range gjson.Get(m.read(".claude/settings.json"), "hooks.Stop.0.hooks.0.args").Array() {
		args = append(args, arg.Str)
	}
	require.NotEmpty(m.t, args)
	return m.runWithInput(`{"hook_event_name":"Stop","session_id":"first"}`, args...)
}

func TestTheOldBridgeCarriesCalls(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	const whoami = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"whoami","arguments":{}}}` + "\n"
	output := m.runWithInput(whoami, "run", "Coder", "--", m.binary, "bridge").exits(0)
	result := gjson.Get(output, "result.content.0.text").Str
	require.Equal(t, "Coder", gjson.Get(result, "name").Str, output)
}

func TestTheOldWatcherDeliversAndDefersWakes(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	m.run("agent", "add", "Coder", "--driver", "command").exits(0)
	m.setCommands(`{"Coder":{"argv":["sh","-c","echo \"$REPLYSLIP_NOTICE\" >> ~/typed"]}}`)
	m.send("Coder")
	m.run("watch", "--once").exits(0, "woke Coder")
	require.Equal(t, wake.Notice+"\n", m.read("typed"))
	m.relay.SignIn("owner").API("GET /agents/"+m.agent("Coder").ID+"/wakes").Has("wakes.#.status", `["delivered"]`)

	// With this exit status a command says that its pane is busy.
	m.setCommands(`{"Coder":{"argv":["sh","-c","exit 75"]}}`)
	m.send("Coder")
	m.run("watch", "--once").exits(0, "deferred Coder")
}

func TestTheOldCLIApprovesAndRevokesAShare(t *testing.T) {
	t.Parallel()
	m := signedInMachine(t)
	guest := m.relay.SignIn("grace").Agent("Asker")
	guest.Call("set_workspace_handle", JSON{"handle": "guest"}).OK()
	host := m.agent("Coder")
	host.Call("set_workspace_handle", JSON{"handle": "host"}).OK()
	host.Call("set_agent_sharing", JSON{"agent": "Coder", "shared": true}).OK()
	host.Call("upsert_offer", JSON{"agent": "Coder", "name": "look", "description": "D", "result_schema": JSON{}}).OK()
	host.Call("invite_guest", JSON{"agent": "Coder", "guest_handle": "guest", "offers": []string{"look"}}).OK()
	order := func() rt.Reply {
		return guest.Call("create_task", JSON{"to": "@host/Coder", "title": "T", "description": "D", "offer": "look"})
	}

	m.run("share", "list", "Coder").exits(0, "guest\tpending\t50\tlook\t")
	order().Refused("share_pending")

	// Only a person at a terminal can approve.
	approving := m.command("share", "approve", "Coder", "guest")
	terminal, err := pty.Start(approving)
	require.NoError(t, err)
	defer terminal.Close()
	fmt.Fprintln(terminal, "y")
	shown, _ := io.ReadAll(terminal) // A terminal ends with an error.
	require.NoError(t, approving.Wait(), string(shown))
	order().OK()
	m.run("share", "revoke", "Coder", "guest").exits(0)
	order().Refused("share_revoked")
}

func TestTheOldCLISaysHowToSignInWhenCodesAreOff(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t, rt.OnlySingleSignOn(t))
	newMachine(t, relay).run("login", "owner@example.com").exits(1, "uses single sign-on", "a CLI newer than 0.1.0")
}
