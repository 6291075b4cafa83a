package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

// yearly is a schedule of a task for Coder that no test meets by chance.
func yearly(name string, task ...JSON) JSON {
	request := with(JSON{"to": "Coder"})
	if len(task) > 0 {
		request = with(task[0])
	}
	return JSON{"name": name, "cron": "7 3 29 2 *", "timezone": "Europe/Berlin", "task": request}
}

// makeSchedulesDue stands in for the wait until their next tick.
func makeSchedulesDue(relay *rt.Relay) {
	relay.Exec("update tasks.schedules set next_at = $1, due_at = $1 where status = 'active'", relay.Now())
}

func TestAScheduleKeepsItsTaskExactlyAndItsFilesAttached(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	coder := owner.Agent("Coder")
	first := coder.NewFile("first.txt", "One")
	second := coder.NewFile("second.txt", "Two")
	const input = `{"z":9007199254740993,"a":1.50}`
	task := JSON{"to": "Coder", "input": Raw(input), "files": []string{first}, "max_attempts": 3}
	made := owner.API("POST /schedules", yearly("Leap day", task)).OK()
	made.Has("schedule.task.input", input)
	made.Has("schedule.cron_in_words", `"At 03:07, on day 29 of the month, in February"`)
	path := "/schedules/" + made.At("schedule.id")
	isGone := func(fileID string) func() bool {
		return func() bool { return rt.Query[int](relay, countReadyFiles, fileID) == 0 }
	}

	relay.Advance(25 * time.Hour)
	rt.Eventually(t, "the unattached file is swept", isGone(second))
	makeSchedulesDue(relay)
	rt.Eventually(t, "the tick", func() bool { return owner.API("GET "+path).At("runs.0.outcome") == "sent" })
	taskID := owner.API("GET " + path).At("runs.0.task_id")
	coder.Task(taskID).Has("task.input", input).Has("task.files.0.name", `"first.txt"`).
		Has("task.from", `"person:owner"`).Has("task.max_attempts", "3").
		Has("task.schedule_id", made.Get("schedule.id").Raw)
	coder.Complete(taskID, "{}").OK()
	owner.API("DELETE /tasks/" + taskID).OK()

	third := coder.NewFile("third.txt", "Three")
	owner.API("PATCH "+path, JSON{"task": with(JSON{"to": "Coder", "files": []string{third}})}).OK()
	rt.Eventually(t, "the replaced file is swept", isGone(first))
	operatorOf(t, relay).run("admin", "export", owner.WorkspaceID).exits(0, "Leap day", "third.txt")
	relay.SignIn("stranger").API("GET "+path).Is(404, "not_found")
	owner.API("DELETE " + path).OK()
	rt.Eventually(t, "the last file is swept", isGone(third))
}

const countReadyFiles = "select count(*) from tasks.files where id = $1 and state = 'ready'"

func TestAScheduleStopsWithItsTokenOrItsMember(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	owner.Agent("Coder")
	teammate := owner.Teammate("teammate", "member")
	token := teammate.API("POST /tokens", JSON{"name": "CI", "role": "member"}).OK()
	script := relay.Visitor().WithBearer(token.At("token.secret"))
	path := "/schedules/" + script.API("POST /schedules", yearly("Nightly")).OK().At("schedule.id")

	teammate.API("POST /tokens/" + token.At("token.id") + "/revoke").OK()
	owner.API("GET "+path).Has("schedule.status", `"stopped"`).Has("schedule.next", "[]")
	makeSchedulesDue(relay)
	rt.Eventually(t, "she is told", func() bool {
		return strings.Contains(teammate.API("GET /inbox").At("messages.0.body"), `"Nightly" has stopped`)
	})
	require.Zero(t, rt.Query[int](relay, "select count(*) from tasks.tasks"))

	teammate.API("PATCH "+path, JSON{"paused": false}).Has("schedule.status", `"active"`)
	member := "/members/" + teammate.MemberID()
	owner.API("GET "+member+"/holdings").Has(`holdings.#(kind=="schedules").names`, `["Nightly"]`)
	owner.API("DELETE " + member).OK()
	require.Equal(t, "stopped", rt.Query[string](relay, "select status from tasks.schedules"))
}
