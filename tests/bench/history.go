package main

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replyslip-go/replyslip/pkg/rpc"
)

const statsKey = "bench-statistics"

// history is a relay with one workspace that has so many tasks.
type history struct {
	*bench
	db     *pgxpool.Pool
	tasks  int
	agents []*agent
}

// history times the tools, lists and pages of a workspace with 100,000 tasks, and of one with a million.
func (b *bench) history() {
	few := b.newHistory(b.emptyDatabase("bench_few"), 100_000)
	many := b.newHistory(b.db, 1_000_000)
	b.exec("checkpoint")
	compareCalls(few.calls(), many.calls())
	report("%d bytes on disk per task",
		b.count("select pg_total_relation_size('tasks.tasks') / count(*) from tasks.tasks"))

	report("with 5,000 and 50,000 open tasks in a pool:")
	compareCalls(few.backlogCalls(), many.backlogCalls())
}

// newHistory stores the rows while the relay is stopped. So it starts with nothing counted, as after an upgrade.
func (b *bench) newHistory(db *pgxpool.Pool, tasks int) *history {
	first := b.serveWith(b.binary("replyslip"), db)
	h := &history{bench: b, db: db, tasks: tasks, agents: b.newAgents(first, 1, 20, nil)}
	first.processes[0].Signal(syscall.SIGTERM)
	began := time.Now()
	h.storePast()
	storing := time.Since(began)

	settings := relaySettings(db)
	settings["STATS_API_KEY"] = statsKey
	h.agents[0].url = b.serveWithSettings(b.binary("replyslip"), db, settings).url
	h.awaitRollup(began)
	report("%d tasks stored in %.0f s, and rolled up in %.1f s",
		tasks, storing.Seconds(), (time.Since(began) - storing).Seconds())
	h.exec("vacuum analyze tasks.activity_counts, tasks.activity_changes, tasks.uncounted_tasks")
	return h
}

// compareCalls makes each call on the two relays in turn, at least 15 times and for at least half a second.
func compareCalls(few, many map[string]func()) {
	for _, name := range slices.Sorted(maps.Keys(few)) {
		var withFew, withMany []float64
		began := time.Now()
		for len(withFew) < 15 || time.Since(began) < time.Second/2 {
			withFew = append(withFew, millisOf(few[name]))
			withMany = append(withMany, millisOf(many[name]))
		}
		report("%-44s %6.1f ms, then %6.1f ms: %.1f times",
			name, median(withFew), median(withMany), median(withMany)/median(withFew))
	}
}

func millisOf(call func()) float64 {
	began := time.Now()
	call()
	return millis(time.Since(began))
}

// calls returns what is timed, by its name in the report.
func (h *history) calls() map[string]func() {
	a, other := h.agents[0], h.agents[1]
	a.api("PUT /agents/"+a.id+"/pools", `{"pools":["bench"]}`)
	id := other.send(a, resultSchema)
	yesterday := rpc.FormatTime(time.Now().Add(-24 * time.Hour))
	tool := func(name, arguments string) func() { return func() { a.call(name, arguments) } }
	page := func(path string) func() { return func() { a.visit("GET "+path, "") } }

	return map[string]func(){
		"tool: a send and its answer": func() {
			other.complete(a.send(other, resultSchema), `{"answer":"ok"}`)
		},
		"tool: a send, question, answer and failure": func() {
			sent := a.send(other, resultSchema)
			other.call("ask", `{"id":"`+sent+`","question":"Which?"}`)
			a.call("answer_task", `{"id":"`+sent+`","answer":"This."}`)
			other.call("fail_task", `{"id":"`+sent+`","reason":"No."}`)
		},
		"tool: a send and its cancelling": func() {
			a.call("cancel_task", `{"id":"`+a.send(other, resultSchema)+`"}`)
		},
		"tool: list_tasks, updated since now": func() {
			a.call("list_tasks", `{"updated_since":"`+rpc.FormatTime(time.Now())+`"}`)
		},
		"tool: list_tasks, updated in a day": tool("list_tasks", `{"updated_since":"`+yesterday+`"}`),

		"tool: send_message":     tool("send_message", `{"to":"`+h.agents[2].name+`","body":"Hello"}`),
		"tool: whoami":           tool("whoami", "{}"),
		"tool: list_agents":      tool("list_agents", "{}"),
		"tool: get_task":         tool("get_task", `{"id":"`+id+`"}`),
		"tool: claim_task":       tool("claim_task", "{}"),
		"tool: wait":             tool("wait", `{"timeout_seconds":0}`),
		"tool: list_messages":    tool("list_messages", "{}"),
		"tool: list_tasks":       tool("list_tasks", "{}"),
		"tool: list_tasks, open": tool("list_tasks", `{"status":"open"}`),

		"route: /tasks":                     page("/api/v1/tasks"),
		"route: /agents":                    page("/api/v1/agents"),
		"page: overview":                    page("/dashboard"),
		"page: tasks":                       page("/dashboard/tasks"),
		"page: a task":                      page("/dashboard/tasks/" + id),
		"page: a search that finds nothing": page("/dashboard/tasks?q=needle"),
		"page: an agent":                    page("/dashboard/agents/" + a.id),

		"page: overview of 24 hours":     page("/dashboard?range=24h"),
		"page: a search that finds many": page("/dashboard/tasks?q=stored"),
		"page: inbox":                    page("/dashboard/inbox"),
		"route: statistics":              h.readStatistics,

		"audit: the newest":                     page("/dashboard/audit"),
		"audit: by an action's start":           page("/dashboard/audit?action=agent."),
		"audit: by an action that is not there": page("/dashboard/audit?action=member.removed"),
		"audit: by an agent":                    page("/dashboard/audit?actor=" + a.name),
		"audit: by an actor that is not there":  page("/dashboard/audit?actor=nobody"),
		"audit: by a token and an action":       page("/dashboard/audit?actor=ci&action=key.revoked"),
	}
}

func (h *history) readStatistics() {
	header := http.Header{"Authorization": {"Bearer " + statsKey}}
	status, text := h.fetch(http.MethodGet, h.agents[0].url+"/api/admin/stats", header, "")
	if status != http.StatusOK {
		h.check(fmt.Errorf("the statistics: %d: %.500s", status, text))
	}
}

// backlogCalls fills a pool, and returns what is timed beside it.
func (h *history) backlogCalls() map[string]func() {
	member, outsider := h.agents[3], h.agents[0]
	member.api("PUT /agents/"+member.id+"/pools", `{"pools":["backlog"]}`)
	h.storeBacklog()

	return map[string]func(){
		"tool: a claim by priority, and its answer": func() {
			member.complete(member.call("claim_task", "{}").Get("task.id").Str, `{"answer":"ok"}`)
		},
		"tool: list_tasks, in the pool":     func() { member.call("list_tasks", "{}") },
		"tool: list_tasks, in another pool": func() { outsider.call("list_tasks", "{}") },
		"page: overview":                    func() { member.visit("GET /dashboard", "") },
	}
}
