package browser

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const verdict = `{"type":"object","required":["verdict","findings"],` +
	`"properties":{"verdict":{"enum":["approve","revise"]},"findings":{"type":"array","items":{"type":"string"}}}}`

// busy is a workspace after a week of work, with one of everything that a page can show.
type busy struct {
	relay    *rt.Relay
	owner    rt.Owner
	teammate rt.Owner
	// pages has a path for each state worth looking at.
	pages map[string]string

	planner, coder, reviewer, tester, deployer rt.Agent
	// text is applied to every free text that an agent, guest or person chooses.
	text func(string) string
}

func newBusy(t *testing.T, text func(string) string) *busy {
	t.Helper()
	relay := rt.StartAgo(t, 7*24*time.Hour, rt.Settings{"REPLYSLIP_DEFAULT_PLAN": "free", "REPLYSLIP_RETRY_BASE": "1h"})
	w := &busy{relay: relay, owner: relay.SignIn("owner"), text: text}
	w.owner.API("PATCH /workspaces/current", JSON{"name": text("Platform team"), "handle": "platform"}).OK()
	join := func(name, purpose string, status int) rt.Agent {
		hook := rt.NewReceiver(t)
		hook.RespondWith(status)
		return w.owner.Register(JSON{
			"name":        name,
			"description": text(purpose),
			"webhook":     JSON{"url": hook.URL, "auth": JSON{"type": "hmac", "secret": "a-signing-secret"}},
		})
	}
	w.planner = join("Planner", "Splits features into tasks", 200)
	w.coder = join("Coder", "Writes and tests changes", 200)
	w.reviewer = join("Reviewer", "Reviews patches", 200)
	w.tester = join("Tester", "Runs the slow suites", 200)
	w.deployer = join("Deployer", "Ships to staging", 503)
	for _, member := range []rt.Agent{w.reviewer, w.tester} {
		w.owner.API("PUT /agents/"+member.ID+"/pools", JSON{"pools": []string{"review"}}).OK()
	}
	w.workForAWeek()
	w.pages = map[string]string{
		"landing":       "/",
		"joining":       "/agents",
		"overview":      "/dashboard",
		"terminal":      "/dashboard/terminal",
		"tasks":         "/dashboard/tasks",
		"new-task":      "/dashboard/new-task",
		"agents":        "/dashboard/agents",
		"setup":         "/dashboard/setup",
		"agent":         "/dashboard/agents/" + w.deployer.ID,
		"agent-sharing": "/dashboard/agents/" + w.reviewer.ID + "/sharing",
		"access":        "/dashboard/access",
		"templates":     "/dashboard/templates",
		"sharing":       "/dashboard/sharing",
		"audit":         "/dashboard/audit",
		"settings":      "/dashboard/settings",
		"not-found":     "/dashboard/nowhere",
	}
	w.getStuck(t)
	w.share()
	w.formTeam()
	w.askPeople()
	w.schedule()
	return w
}

func (w *busy) send(from rt.Agent, to any, title string, more JSON) rt.Reply {
	arguments := JSON{
		"to":                   to,
		"title":                w.text(title),
		"result_schema":        Raw(verdict),
		"remind_after_seconds": 0,
		"description": w.text(
			"The branch is billing-retries. Check that a failed charge is retried at most three times, " +
				"and that the migration can run while the old code is live."),
	}
	maps.Copy(arguments, more)
	if _, many := to.([]string); many {
		return from.Call("create_task_group", arguments).OK()
	}
	return from.Call("create_task", arguments).OK()
}

func (w *busy) approve(agent rt.Agent, id string) {
	agent.Call("complete_task", JSON{
		"id":     id,
		"result": JSON{"verdict": "approve", "findings": []string{w.text("The index on charges is unused.")}},
	}).OK()
}

func (w *busy) workForAWeek() {
	random := rand.New(rand.NewPCG(6, 6))
	titles := []string{
		"Add retries to billing",
		"Review the migration",
		"Run the browser suite",
		"Fix the flaky login test",
		"Draft the release notes",
	}
	routes := [][2]rt.Agent{
		{w.planner, w.coder}, {w.planner, w.coder}, {w.planner, w.coder}, {w.coder, w.reviewer},
		{w.coder, w.reviewer}, {w.coder, w.tester}, {w.planner, w.tester},
	}
	for day := range 7 {
		startOfWork := time.Now().Add(time.Duration(day-6)*24*time.Hour - 3*time.Hour)
		w.relay.Advance(startOfWork.Sub(w.relay.Now()))
		for range 4 + random.IntN(8) {
			route := routes[random.IntN(len(routes))]
			id := w.send(route[0], route[1].Name, titles[random.IntN(len(titles))], nil).At("task.id")
			w.relay.Advance(time.Duration(4<<random.IntN(9)) * time.Second)
			if random.IntN(8) == 0 {
				route[1].Call("fail_task", JSON{"id": id, "reason": w.text("The branch does not build.")}).OK()
			} else {
				w.approve(route[1], id)
			}
		}
	}
}

// getStuck leaves a task in each state that needs attention, and notes the page of each.
func (w *busy) getStuck(t *testing.T) {
	t.Helper()
	page := func(name, id string) string {
		w.pages[name] = "/dashboard/tasks/" + id
		return id
	}
	// The clock waits for each wake, as it would if the time really passed.
	pass := func(by time.Duration) {
		rt.Eventually(t, "the wakes have been tried", func() bool {
			return rt.Query[int](w.relay, "select count(*) from wakes.outbox where last_error is null") == 0
		})
		w.relay.Advance(by)
	}
	stalled := page("task-stalled",
		w.send(w.planner, "Deployer", "Deploy billing to staging", JSON{"remind_after_seconds": nil}).At("task.id"))
	pass(31 * time.Minute)
	rt.Eventually(t, "the task has stalled", func() bool { return w.planner.Task(stalled).At("task.stalled_at") != "" })

	group := w.send(w.coder, []string{"Reviewer", "Tester"}, "Review the retry policy", JSON{
		"join":  "first",
		"input": JSON{w.text("branch"): w.text("billing-retries")},
	})
	pass(3 * time.Minute)
	w.approve(w.reviewer, page("task-done", group.At("tasks.0.id")))
	w.coder.Call("cancel_task", JSON{
		"id":     page("task-failed", w.send(w.coder, "pool:review", "Review the old patch", nil).At("task.id")),
		"reason": w.text("Superseded."),
	}).OK()

	id := page("task",
		w.send(w.planner, "Coder", "Add retries to billing", JSON{"deadline_seconds": 4 * 3600}).At("task.id"))
	pass(4 * time.Second)
	w.coder.Task(id)
	w.approve(w.tester, w.send(w.coder, "Tester", "Run the billing suite", JSON{"parent_id": id}).At("task.id"))
	review := w.send(w.coder, "Reviewer", "Review the migration", JSON{"parent_id": id}).At("task.id")
	w.send(w.reviewer, "Tester", "Time the migration on a copy", JSON{"parent_id": review})
	pass(2 * time.Minute)
	w.planner.Call("send_message", JSON{
		"to":      "Coder",
		"task_id": id,
		"body":    w.text("Keep the old column until Friday."),
	}).OK()
	pass(5 * time.Minute)
	w.coder.Call("complete_task", JSON{"id": id, "result": JSON{"verdict": "done"}}).Refused("result_schema_mismatch")
	pass(time.Minute)
	w.coder.Call("ask", JSON{
		"id":       id,
		"question": w.text("Should a declined card be retried too,\nor only a timeout?"),
	}).OK()
	pass(2 * time.Minute)

	writer := w.owner.Agent("Writer")
	w.owner.Deliver(writer, JSON{"mode": "local", "driver": "tmux", "target": w.text("Writer")}).OK()
	w.pages["agent-offline"] = "/dashboard/agents/" + writer.ID
	w.owner.API("POST /watcher-keys", JSON{"name": w.text("Build machine")}).OK()
	w.owner.JoinCode()
	w.planner.Call("save_template", JSON{
		"name":          "review",
		"description":   w.text("Review a patch and list what must change."),
		"result_schema": JSON{"title": w.text("Review")},
	}).OK()
}

// share gives Reviewer an approved guest with a task, and another guest who waits for approval.
func (w *busy) share() {
	guest := w.relay.SignIn("guest")
	guest.API("PATCH /workspaces/current", JSON{"handle": "payments"}).OK()
	w.relay.SignIn("hopeful").API("PATCH /workspaces/current", JSON{"handle": "mobile"}).OK()
	agent := "/agents/" + w.reviewer.ID
	w.owner.API("PUT "+agent+"/sharing", JSON{"shared": true}).OK()
	w.reviewer.Call("upsert_offer", JSON{
		"agent": "Reviewer", "name": "review", "description": w.text("Reviews one patch."),
		"result_schema": JSON{"required": []string{w.text("verdict")}, "additionalProperties": false},
	}).OK()
	share := w.owner.API("POST "+agent+"/shares", JSON{
		"guest_handle": "payments",
		"offers":       []string{"review"},
	}).At("share.id")
	w.owner.API("POST " + agent + "/shares/" + share + "/approve").OK()
	w.owner.API("POST "+agent+"/shares", JSON{"guest_handle": "mobile", "offers": []string{"review"}}).OK()
	asker := guest.Agent("Asker")
	id := w.send(asker, "@platform/Reviewer", "Review the refund patch", JSON{"offer": "review", "result_schema": nil}).
		At("task.id")
	w.reviewer.Call("complete_task", JSON{"id": id, "result": JSON{w.text("extra"): 1}}).
		Refused("result_schema_mismatch")
	w.reviewer.Call("ask", JSON{"id": id, "question": w.text("Which release is it for?")}).OK()
	asker.Call("answer_task", JSON{"id": id, "answer": w.text("The next one.")}).OK()
	w.pages["task-guest"] = "/dashboard/tasks/" + id
}

// formTeam adds a teammate who holds some things, and has invited someone.
func (w *busy) formTeam() {
	teammate := w.owner.Teammate("teammate", "admin")
	id := w.owner.API("GET /members").At(`members.#(name=="teammate").id`)
	teammate.API("PATCH /members/"+id, JSON{"description": w.text("Approves releases")}).OK()
	teammate.API("POST /watcher-keys", JSON{"name": w.text("Laptop")}).OK()
	invited := teammate.API("POST /invitations", JSON{"email": "newcomer@example.com", "role": "member"}).OK()
	teammate.Agent("Scout")
	w.teammate = teammate

	w.pages["members"] = "/dashboard/members"
	w.pages["member"] = "/dashboard/members/" + id
	w.pages["not-found-invitation"] = "/dashboard/invitations/" + invited.At("invitation.id")
}

// request has each thing that Markdown can draw.
const request = "The canary has run for **two hours** without errors. I need your go-ahead for `billing-retries`.\n\n" +
	"# What changes\n\n- A failed charge is retried three times\n- The old column stays until Friday\n\n" +
	"| Region | Errors | Latency |\n|---|--:|--:|\n| Europe | 0 | 112 ms |\n| America | 0 | 98 ms |\n\n" +
	"> Rolling back takes a minute.\n\n```sh\nmake deploy\n```\n\n" +
	"See [the patch](https://example.org/patch) and ![the graph](https://example.org/graph.png)."

// askPeople fills the owner's inbox, and notes the page of each kind of thing in it.
func (w *busy) askPeople() {
	page := func(name string, sent rt.Reply) string {
		w.pages[name] = "/dashboard/inbox/" + sent.At("task.id")
		return sent.At("task.id")
	}
	w.pages["inbox"] = "/dashboard/inbox"
	waiting := page("answer-buttons", w.send(w.planner, "person:owner", "Deploy billing to production", JSON{
		"description":      w.text(request),
		"result_schema":    Raw(approval),
		"deadline_seconds": 4 * 3600,
	}))
	w.pages["task-for-her"] = "/dashboard/tasks/" + waiting
	page("answer-form", w.send(w.planner, "person:*", "Set the budget for load tests", JSON{
		"result_schema": Raw(budget),
		"input": JSON{
			w.text("last_month"): Raw("12345678901234567890.50"),
			"approved":           false,
			"report":             "https://example.org/reports/load",
			"runs":               []JSON{{"name": w.text("Checkout"), "minutes": 42}, {"name": "Search", "minutes": 7}},
			"limits":             JSON{"regions": []string{"Europe", "America"}, "why": w.text("Two lines\nof text.")},
		},
	}))
	done := page("answer-done", w.send(w.coder, "person:teammate", "Review the wording", nil))
	w.teammate.API("POST /tasks/"+done+"/complete", JSON{
		"result": JSON{"verdict": "approve", "findings": []string{w.text("Shorten the subject.")}},
	}).OK()
	w.pages["task-done-by-person"] = "/dashboard/tasks/" + done

	hers := page("answer-question", w.owner.API("POST /tasks", JSON{
		"to":            "Tester",
		"title":         w.text("Time the checkout"),
		"description":   w.text("Use last week's traffic."),
		"result_schema": JSON{},
	}).OK())
	w.tester.Call("ask", JSON{"id": hers, "question": w.text("On staging, or on a copy?")}).OK()
	w.coder.Call("send_message", JSON{"to": "person:owner", "body": w.text("The nightly build is green again.")}).OK()
}

// schedule adds a schedule that has run once.
func (w *busy) schedule() {
	id := w.owner.API("POST /schedules", JSON{
		"name": "Yearly licences", "cron": "0 9 1 1 *", "timezone": "America/New_York",
		"task": JSON{
			"to": "pool:review", "title": w.text("Review the licences"), "result_schema": JSON{},
			"description": w.text("List every dependency whose licence has changed."),
		},
	}).OK().At("schedule.id")
	run := w.owner.API("POST /schedules/" + id + "/run").OK().At("task.id")
	w.reviewer.Call("fail_task", JSON{"id": run, "reason": w.text("The registry is down.")}).OK()

	w.pages["schedules"] = "/dashboard/schedules"
	w.pages["schedule"] = "/dashboard/schedules/" + id
	w.pages["schedule-change"] = "/dashboard/schedules/" + id + "/change"
	w.pages["new-schedule"] = "/dashboard/new-schedule"
}
