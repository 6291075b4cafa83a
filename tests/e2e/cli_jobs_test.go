package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestSendAndShowKnowAJobsArguments(t *testing.T) {
	t.Parallel()
	_, m, _, coder := twoAgentMachine(t)
	earlier := m.run("send", "Coder", "Plan").exits(0).id()
	m.run("send", "Coder", "Build", "--retry-delay", "5s").exits(1, "--retry-delay", "--max-attempts")
	m.run("send", "Coder", "Build", "--max-attempts", "2", "--retry-delay", "0").exits(1, "above zero")
	id := m.run("send", "Coder", "Build", "--max-attempts", "3", "--retry-delay", "1h", "--priority", " High",
		"--follows", earlier).exits(0).id()
	coder.Call("report_progress", JSON{"id": id, "note": "Linking", "percent": 40}).OK()
	m.run("show", id).exits(4, "Linking", "40%", "Priority\n  high", "Follows\n  "+earlier, "Attempt\n  1 of 3")
	coder.Call("fail_task", JSON{"id": id, "reason": "Rate limit", "retryable": true}).OK()
	m.run("show", id).exits(4, "2 of 3\n  attempt 1, by Coder", "Rate limit", "Not before")
	m.with("REPLYSLIP_AGENT", "").run("show", earlier).exits(4, "Followed by\n  "+id)

	held := m.run("send", "Coder", "Later", "--not-before", "48h").exits(0).id()
	m.run("show", held).exits(4, "Progress\n  scheduled")
}

func TestAScheduleFromTheCommandLine(t *testing.T) {
	t.Parallel()
	_, m, _, coder := twoAgentMachine(t)
	m = m.with("TZ", "Europe/Berlin")
	stored := func(path string) string {
		return gjson.Get(m.run("schedule", "show", "nightly", "--json").exits(0).stdout, "schedule."+path).Raw
	}
	m.run("schedule", "add", "Nightly", "Coder", "Test", "--cron", "nightly").exits(1, "--cron")
	m.run("schedule", "add", "Nightly", "Coder", " ", "--cron", "@yearly").exits(1, "TITLE")
	id := m.run("schedule", "add", "Nightly", "Coder", "Test", "--cron", "@yearly", "--deadline", "1h",
		"--max-attempts", "2", "--input", "[9007199254740993]", "--attach", m.write("plan.md", "All")).exits(0).id()
	m.run("schedule", "list").exits(0, "Nightly\tactive\t@yearly\tEurope/Berlin\tCoder\t")

	m.run("schedule", "set", id, "--title", "Test all", "--priority", "low", "--unset", "deadline").exits(0)
	require.Equal(t, `["Test all","low",2,[9007199254740993],1]`,
		stored("task.[description,priority,max_attempts,input,files.#,deadline_seconds]"))
	m.run("schedule", "pause", "nightly").exits(0, "Nightly is paused")
	task := m.run("schedule", "run", "nightly").exits(0).id()
	coder.Task(task).Has("task.files.0.name", `"plan.md"`)
	m.run("schedule", "resume", "nightly").exits(0, "is active", "Next: ")
	m.run("schedule", "show", "nightly").exits(0, "plan.md", "Next times", "sent on request, task "+task+" (open)")
	m.run("schedule", "delete", "nightly").exits(0)
	m.run("schedule", "show", "nightly").exits(1, "no schedule named")
}
