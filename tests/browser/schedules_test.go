package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestAScheduleIsMadeRunAndChangedByKeyboard(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	tester := owner.Agent("Tester")
	b := signedInTab(t, relay, owner)

	b.open("/dashboard/schedules")
	b.sees("No schedules yet")
	b.press("New schedule")
	b.press("Tester")
	b.fill("Name", "Nightly tests")
	b.fill("Time zone", "Europe/Berlin")
	b.fill("Cron", "61 2 * * *")
	b.fill("Title", "Run the slow suites")
	b.toggle("Files")
	b.choose("suites.txt", "billing\nsearch\n")
	b.hasAttached("suites.txt")
	b.press("Save schedule")
	b.until(`document.activeElement.matches("[name=cron][aria-invalid]")`)
	b.hasAttached("suites.txt")
	b.fill("Cron", "30 4 * * *")
	b.sees("At 04:30, every day (Europe/Berlin)")
	b.audit("schedule-refused")
	b.press("Save schedule")
	b.sees("The schedule is saved.", "Next times", "It has not run yet.", "suites.txt")

	b.press("Run now")
	b.sees("Run by hand")
	id := owner.API("GET /tasks").At("tasks.0.id")
	tester.Task(id).Has("task.files.#.name", `["suites.txt"]`)
	relay.Advance(26 * time.Hour)
	b.sees("Skipped")
	tester.Call("fail_task", JSON{"id": id, "reason": "The branch does not build."}).OK()
	b.sees("The branch does not build.")
	b.audit("schedule-runs")
	b.open("/dashboard/tasks/" + id)
	b.press("Its schedule")

	b.press("Pause")
	b.sees("It is paused")
	b.press("Change")
	b.holds("title", "Run the slow suites")
	b.hasAttached("suites.txt")
	b.fill("Title", "Run every suite")
	b.press("Save schedule")
	b.sees("Run every suite", "suites.txt", "It is paused")
	b.lacks("Run the slow suites")
	b.press("Resume")
	b.sees("Next times")

	// A tick that is refused shows on the overview too.
	owner.Agent("Other")
	owner.API("POST /agents/" + tester.ID + "/revoke").OK()
	relay.Advance(26 * time.Hour)
	b.sees("It is failing")
	b.audit("schedule-failing")
	b.open("/dashboard")
	b.press("Nightly tests")
	b.press("Delete")
	b.sees("The schedule is deleted.", "No schedules yet")
}

func TestChangingAScheduleKeepsWhatSheHasLeftAlone(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	owner.Agent("Tester")
	task := JSON{
		"to": "Tester", "title": "Run the suite", "description": "All of it.", "result_schema": JSON{"type": "object"},
		"input": JSON{"branch": "main"}, "remind_after_seconds": 0, "deadline_seconds": 5400,
		"priority": "low", "max_attempts": 3, "retry_delay_seconds": 60, "expect_files": []string{"*.log"},
	}
	schedule := JSON{"name": "Nightly", "cron": "@daily", "timezone": "UTC", "task": task}
	made := owner.API("POST /schedules", schedule).OK()
	path := "/schedules/" + made.At("schedule.id")
	b := signedInTab(t, relay, owner.Teammate("teammate", "member"))

	b.open("/dashboard" + path + "/change")
	b.sees("person:owner wrote this.")
	owner.API("PATCH "+path, JSON{"name": "Weekly", "overlap": "allow"}).OK()
	b.fill("Cron", "@weekly")
	b.press("Save schedule")
	b.sees("Someone else had made changes meanwhile")
	saved := owner.API("GET "+path).Has("schedule.name", `"Weekly"`).Has("schedule.overlap", `"allow"`).
		Has("schedule.cron", `"@weekly"`).Has("schedule.sender", `"person:teammate"`)
	require.JSONEq(t, made.At("schedule.task"), saved.At("schedule.task"))

	// The task is saved whole, so another's change to it is never replaced unseen.
	b.press("Change")
	task["title"] = "Run half the suite"
	owner.API("PATCH "+path, JSON{"task": task}).OK()
	b.press("Save schedule")
	b.sees("Someone else changed this", "Run half the suite")

	viewer := owner.Teammate("viewer", "viewer")
	require.NotContains(t, viewer.Do("GET /dashboard"+path).Is(http.StatusOK, "").Text, "Run now")
	viewer.Do("GET /dashboard"+path+"/change").Is(http.StatusForbidden, "")
}
