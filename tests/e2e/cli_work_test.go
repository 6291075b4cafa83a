package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// sendJob sends Coder a task with these further arguments, and returns its id.
func sendJob(planner rt.Agent, arguments JSON) string {
	arguments["to"] = "Coder"
	arguments["title"] = "Job"
	arguments["description"] = "Do it."
	arguments["result_schema"] = JSON{"type": "string"}
	return planner.Call("create_task", arguments).OK().At("task.id")
}

func TestTwoMachinesShareOneAgentAndRunEachTaskOnce(t *testing.T) {
	t.Parallel()
	relay, first, planner, _ := twoAgentMachine(t)
	const keyFile = ".replyslip/agents/Coder.json"
	second := newMachine(t, relay)
	second.write(keyFile, first.read(keyFile))
	first.run("work", "--as", "Coder", "--concurrency", "0", "--", "true").exits(1, "--concurrency must be")

	// No job ends before four have begun, which takes both machines at full stretch.
	const program = `echo $REPLYSLIP_TASK_ID >> "$0"; until [ $(wc -l < "$0") -ge 4 ]; do sleep 0.1; done; echo ok`
	for _, m := range []machine{first, second} {
		m.start("work", "--as", "Coder", "--concurrency", "2", "--", "sh", "-c", program, first.path("runs"))
	}
	var sent []string
	for range 10 {
		sent = append(sent, sendJob(planner, JSON{}))
	}
	for _, id := range sent {
		first.run("show", id, "--wait").exits(0)
	}
	require.ElementsMatch(t, sent, strings.Fields(first.read("runs")))
}

func TestWorkTakesTheMostUrgentTaskFirst(t *testing.T) {
	t.Parallel()
	_, m, planner := poolMachine(t)
	low := sendJob(planner, JSON{"priority": "low"})
	older := planner.Offer("pool:crew", `{"type":"string"}`).OK().At("task.id")
	newer := sendJob(planner, JSON{})
	urgent := sendJob(planner, JSON{"priority": "urgent"})
	m.run("work", "--as", "Coder", "--once", "--", "sh", "-c", `echo $REPLYSLIP_TASK_ID >> ~/runs; echo ok`).exits(0)
	require.Equal(t, []string{urgent, older, newer, low}, strings.Fields(m.read("runs")))
}

func TestAProgramReadsTheTaskThatItsOwnFollows(t *testing.T) {
	t.Parallel()
	_, m, planner, _ := twoAgentMachine(t)
	m.run("agent", "add", "Drafter").exits(0)
	followDraft := func() (draft, id string) {
		draft = m.run("send", "Drafter", "Draft", "--as", "Planner").exits(0).id()
		m.run("work", "--as", "Drafter", "--once", "--", "echo", "A first draft").exits(0)
		return draft, sendJob(planner, JSON{"follows": draft})
	}
	work := []string{"work", "--as", "Coder", "--once", "--", "sh", "-c", "cat > ~/brief; echo ok"}

	followDraft()
	m.run(work...).exits(0)
	require.Equal(t, "A first draft", gjson.Get(m.read("brief"), "earlier_task.result").Str)

	draft, id := followDraft()
	m.run("delete", draft).exits(0)
	m.run(work...).exits(0)
	require.False(t, gjson.Get(m.read("brief"), "earlier_task").Exists())
	planner.Task(id).Has("task.status", `"done"`)
}

func TestAProgramAsksAndReportsWithoutAKey(t *testing.T) {
	t.Parallel()
	_, m, planner := poolMachine(t)
	m.run("ask", "Why?").exits(1, "only inside a program that replyslip work runs")
	m.run("progress", " ").exits(1, "the note is empty")
	m.run("progress", "Half", "--percent", "101").exits(1, "--percent must be")

	const program = `inside() { env -i REPLYSLIP_RUN_DIR="$REPLYSLIP_RUN_DIR" "$0" "$@"; }
		if grep -q '"answer":"2.1"'; then echo release-2.1; exit; fi
		inside progress Reading the tags --percent 40
		until grep -qs 'Reading the tags' ~/$REPLYSLIP_TASK_ID; do
			sleep 0.2; "$0" call get_task '{"id":"'$REPLYSLIP_TASK_ID'"}' > ~/$REPLYSLIP_TASK_ID
		done
		inside ask 'For which version?'`
	work := []string{"work", "--as", "Coder", "--once", "--", "sh", "-ec", program, rt.Binary(t, "replyslip")}
	for _, to := range []string{"Coder", "pool:crew"} {
		id := planner.Offer(to, `{"type":"string"}`).OK().At("task.id")
		m.run(work...).exits(0)
		planner.Task(id).
			Has("task.status", `"needs_info"`).
			Has("task.question", `"For which version?"`)
		require.Contains(t, m.read(id), `"percent":40`)
		m.run("answer", id, "2.1").exits(0)
		m.run(work...).exits(0)
		planner.Task(id).Has("task.result", `"release-2.1"`)
	}
}

func TestAProgramCanStillCloseItsTaskItself(t *testing.T) {
	t.Parallel()
	_, m, planner, _ := twoAgentMachine(t)
	id := sendJob(planner, JSON{})
	const program = `"$0" call fail_task '{"id":"'$REPLYSLIP_TASK_ID'","reason":"Not mine."}'`
	m.run("work", "--as", "Coder", "--once", "--", "sh", "-c", program, rt.Binary(t, "replyslip")).exits(0)
	planner.Task(id).Has("task.fail_reason", `"Not mine."`)
}

func TestACrashCostsAnAttemptAndStatus75DoesNot(t *testing.T) {
	t.Parallel()
	relay, m, planner, _ := twoAgentMachine(t)
	relay.StopClock()
	work := func(script string, flags ...string) outcome {
		return m.run(append(append([]string{"work", "--as", "Coder", "--once"}, flags...), "sh", "-c", script)...)
	}
	id := sendJob(planner, JSON{"max_attempts": 2, "retry_delay_seconds": 60})
	work("exit 75", "--keep-going").exits(0, "is put off for 30s")
	planner.Task(id).Has("task.status", `"open"`).Has("task.attempt", "1")

	relay.Pass(time.Minute)
	work("exit 75").exits(0, "gets another attempt")
	planner.Task(id).Has("task.status", `"open"`).Has("task.attempt", "2")

	// A worker that is waiting hears when the delay is over.
	worker := m.start("work", "--as", "Coder", "--", "false")
	m.run("send", "Coder", "Plain", "--wait").exits(2)
	relay.Advance(2 * time.Minute)
	awaitOutput(t, worker, "task "+id+" failed")
	m.run("show", id, "--wait").exits(2)
	planner.Task(id).Has("task.fail_code", `"attempts_exhausted"`)
}

func TestAFirstSignalLetsJobsFinishAndASecondGivesThemBack(t *testing.T) {
	t.Parallel()
	_, m, planner, _ := twoAgentMachine(t)
	finishing := sendJob(planner, JSON{})
	endless := sendJob(planner, JSON{})
	waiting := sendJob(planner, JSON{})
	require.NoError(t, syscall.Mkfifo(m.path("answer"), 0o600))
	program := fmt.Sprintf(`[ $REPLYSLIP_TASK_ID = %s ] && exec cat ~/answer; %s`, finishing, endlessProgram)
	worker := m.start("work", "--as", "Coder", "--keep-going", "--concurrency", "2", "--", "sh", "-c", program)
	requireGone := awaitProgram(t, worker, endless)

	require.NoError(t, syscall.Kill(worker.PID(), syscall.SIGTERM))
	awaitOutput(t, worker, "waiting for 2 to finish")
	m.write("answer", "ok")
	m.run("show", finishing, "--wait").exits(0)

	// A signal right after the first is taken for its echo.
	rt.Eventually(t, "the second signal gives the task back", func() bool {
		_ = syscall.Kill(worker.PID(), syscall.SIGTERM)
		return planner.Task(endless).At("task.lease_expires_at") == ""
	})
	worker.Wait()
	requireGone()
	planner.Task(endless).Has("task.status", `"open"`)
	require.NotContains(t, worker.Output.String(), waiting)
}

func TestAKilledWorkerLeavesNoProgramAndNoFolder(t *testing.T) {
	t.Parallel()
	_, m, planner, _ := twoAgentMachine(t)
	sendJob(planner, JSON{})
	require.NoError(t, syscall.Mkfifo(m.path("alive"), 0o600))
	alive, err := syscall.Open(m.path("alive"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	require.NoError(t, err)
	defer syscall.Close(alive)
	// Its child holds the pipe open for as long as it lives. The worker has set its guard before it sends the input.
	const program = `cat > /dev/null; (echo "began in $REPLYSLIP_RUN_DIR." >&2; exec sleep 600) > ~/alive & wait`
	worker := m.start("work", "--as", "Coder", "--", "sh", "-c", program)
	folder := awaitOutput(t, worker, `began in (\S+)\.`)[1]

	worker.Signal(syscall.SIGKILL)
	rt.Eventually(t, "the child and the folder are gone", func() bool {
		_, readErr := syscall.Read(alive, make([]byte, 1))
		_, statErr := os.Stat(folder)
		return readErr == nil && os.IsNotExist(statErr)
	})
}
