package e2e

import (
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// endlessProgram names its task and its process, and never answers.
const endlessProgram = `echo "began $REPLYSLIP_TASK_ID as $$." >&2; exec sleep 600`

// poolMachine acts as Planner, and has Coder and Tester in the pool "crew".
func poolMachine(t *testing.T) (*rt.Relay, machine, rt.Agent) {
	t.Helper()
	relay, m, planner, _ := twoAgentMachine(t)
	m.run("agent", "add", "Coder", "Tester", "--pool", "crew").exits(0)
	return relay, m, planner
}

// awaitProgram returns a check that the program, which has now begun the task, is gone.
func awaitProgram(t *testing.T, worker *proc.Process, id string) (requireGone func()) {
	t.Helper()
	pid, err := strconv.Atoi(awaitOutput(t, worker, "began "+id+` as (\d+)\.`)[1])
	require.NoError(t, err)
	return func() { require.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH) }
}

func TestAgentAddSetsPools(t *testing.T) {
	t.Parallel()
	_, m, _ := poolMachine(t)
	pools := func() string { return m.run("agent", "list").exits(0).stdout }
	m.run("agent", "add", "Coder", "--pool", "pool:alpha", "--pool", " beta, gamma").exits(0)
	m.run("agent", "add", "Coder", "--driver", "none").exits(0)
	require.Regexp(t, `Coder\t.*\talpha,beta,gamma\n.*\nTester\t.*\tcrew\n`, pools())
	m.run("agent", "add", "Coder", "--pool", "a/b").exits(1, "pool")
	m.run("agent", "add", "Coder", "--pool", "").exits(0)
	require.Regexp(t, `^Coder\t.*\t\n`, pools())
}

func TestWorkersShareAPoolAndRunEachTaskOnce(t *testing.T) {
	t.Parallel()
	_, m, planner := poolMachine(t)
	var sent []string
	for range 10 {
		sent = append(sent, planner.Offer("pool:crew", anyObject).OK().At("task.id"))
	}
	for _, name := range []string{"Coder", "Tester"} {
		m.start("work", "--as", name, "--", "sh", "-c", `echo $REPLYSLIP_TASK_ID >> ~/runs; echo '{}'`)
	}
	for _, id := range sent {
		m.run("show", id, "--wait").exits(0)
	}
	last := m.start("send", "pool:crew", "One more", "--schema", anyObject, "--wait")
	sent = append(sent, awaitOutput(t, last, `sent task (\S+); waiting for pool:crew`)[1])
	require.Zero(t, last.Wait())
	require.ElementsMatch(t, sent, strings.Fields(m.read("runs")))
}

func TestAWorkerLeavesItsAgentsMessagesAndResultsUnread(t *testing.T) {
	t.Parallel()
	_, m, planner, coder := twoAgentMachine(t)
	m.start("work", "--as", "Coder", "--", "echo", "done")
	own := coder.Send(planner, anyObject)
	planner.Complete(own, "{}").OK()
	planner.Call("send_message", JSON{"to": "Coder", "body": "Hello"}).OK()
	m.run("send", "Coder", "Go", "--wait").exits(0)
	unread := coder.Call("wait", JSON{"timeout_seconds": 0}).OK().Has("messages.#", "1")
	require.True(t, slices.Contains(unread.Strings("tasks.#.id"), own))
}

func TestAWorkerStopsTheProgramOfACancelledTask(t *testing.T) {
	t.Parallel()
	_, m, planner := poolMachine(t)
	m.run("agent", "add", "Tester", "--pool", "").exits(0)
	worker := m.start("work", "--as", "Coder", "--", "sh", "-c", endlessProgram)
	for _, to := range []string{"Coder", "pool:crew"} {
		id := planner.Offer(to, anyObject).OK().At("task.id")
		requireGone := awaitProgram(t, worker, id)
		m.run("cancel", id).exits(0)
		awaitOutput(t, worker, "task "+id+" was dropped: it is closed")
		requireGone()
	}
}

func TestAWorkerRenewsItsLeaseAndStopsWhenItIsLost(t *testing.T) {
	t.Parallel()
	relay, m, planner := poolMachine(t)
	m.run("work", "--as", "Coder", "--lease", "1s", "--", "true").exits(1, "--lease must be")
	id := planner.Offer("pool:crew", anyObject).OK().At("task.id")
	worker := m.start("work", "--as", "Coder", "--lease", "8s", "--", "sh", "-c", endlessProgram)
	requireGone := awaitProgram(t, worker, id)
	first := planner.Task(id).At("task.lease_expires_at")
	rt.Eventually(t, "the lease is renewed", func() bool {
		return planner.Task(id).At("task.lease_expires_at") > first
	})

	// Paused, so that it cannot claim the task again before the other member does.
	require.NoError(t, syscall.Kill(worker.PID(), syscall.SIGSTOP))
	tester := m.agent(relay, "Tester")
	relay.Advance(time.Minute)
	rt.Eventually(t, "the other member has the task", func() bool {
		return tester.Call("claim_task", JSON{}).At("task.id") == id
	})
	require.NoError(t, syscall.Kill(worker.PID(), syscall.SIGCONT))
	awaitOutput(t, worker, "task "+id+" was dropped: its lease was lost")
	requireGone()
	tester.Complete(id, "{}").OK()
}

func TestAWorkerOutOfReachStopsWhenItsLeaseRunsOut(t *testing.T) {
	t.Parallel()
	relay, m, planner := poolMachine(t)
	id := planner.Offer("pool:crew", anyObject).OK().At("task.id")
	worker := m.start("work", "--as", "Coder", "--lease", "3s", "--", "sh", "-c", endlessProgram)
	requireGone := awaitProgram(t, worker, id)
	relay.Stop()
	awaitOutput(t, worker, "task "+id+" was dropped: its lease was lost")
	requireGone()
}

func TestAStoppedWorkerHandsItsTaskBackToThePool(t *testing.T) {
	t.Parallel()
	_, m, planner := poolMachine(t)
	id := planner.Offer("pool:crew", anyObject).OK().At("task.id")
	worker := m.start("work", "--as", "Coder", "--lease", "1h", "--", "sh", "-c", endlessProgram)
	requireGone := awaitProgram(t, worker, id)
	require.Zero(t, worker.Signal(syscall.SIGTERM))
	requireGone()
	planner.Task(id).Has("task.to", `"pool:crew"`)
	m.run("work", "--as", "Tester", "--once", "--", "echo", "{}").exits(0)
	planner.Task(id).Has("task.status", `"done"`).Has("task.to", `"Tester"`)
}
