package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// drainPatience covers a backlog that a hanging receiver had put off by up to five minutes.
const drainPatience = 7 * time.Minute

type storedTask struct {
	ID, Title, From, To, Status string
	// Content is the result, or the reason for failing.
	Content string
}

// owed returns the wakes that a closed task's two changes call for.
func (s storedTask) owed() []change {
	announced := change{task: s.ID, reason: "task", agent: s.To}
	switch {
	case s.Status == "done":
		return []change{announced, {task: s.ID, reason: "result", agent: s.From}}
	case strings.Contains(s.Content, withdrawn):
		return []change{announced, {task: s.ID, reason: "cancelled", agent: s.To}}
	default:
		return []change{announced, {task: s.ID, reason: "failure", agent: s.From}}
	}
}

type report struct {
	problems []string
	summary  string
}

func (r *report) complain(format string, args ...any) {
	r.problems = append(r.problems, fmt.Sprintf(format, args...))
}

// check compares what the clients were told and what the receivers got with the tasks in Postgres.
// It works out the owed wakes from those tasks, and so takes the outbox's word for nothing.
func check(t *testing.T, relay *cluster, l *load) *report {
	t.Helper()
	conn := relay.connect()
	defer conn.Close(t.Context())
	r := &report{problems: slices.Clone(l.problems)}
	awaitEmptyOutbox(t, conn)
	rows, _ := conn.Query(t.Context(),
		"select id::text, title, from_name, to_name, status, coalesce(result::text, fail_reason, '') from tasks.tasks")
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[storedTask])
	require.NoError(t, err)

	r.checkTasks(stored, l.acknowledged)
	wakes := r.checkWakes(stored, l.pairs)
	r.summary = fmt.Sprintf("%d tasks; %d calls, %d retries, %d calls during rolling restarts; %s; %d problems",
		len(stored), l.calls.Load(), l.retries.Load(), l.unretriedCalls.Load(), wakes, len(r.problems))
	return r
}

func awaitEmptyOutbox(t *testing.T, conn *pgx.Conn) {
	t.Helper()
	deadline := time.Now().Add(drainPatience)
	for {
		var pending int
		require.NoError(t, conn.QueryRow(t.Context(), "select count(*) from wakes.outbox").Scan(&pending))
		if pending == 0 {
			return
		}
		require.True(t, time.Now().Before(deadline), "%d wakes are stuck in the outbox", pending)
		time.Sleep(100 * time.Millisecond)
	}
}

// checkTasks requires the stored tasks to be exactly those that were acknowledged, each closed once.
func (r *report) checkTasks(stored []storedTask, acknowledged map[string][]closing) {
	byID := map[string]storedTask{}
	titles := map[string]bool{}
	for _, task := range stored {
		if titles[task.Title] {
			r.complain("created twice: %s", task.Title)
		}
		if _, told := acknowledged[task.ID]; !told {
			r.complain("stored, but its retrying sender was never told: %s", task.ID)
		}
		if task.Status != "done" && task.Status != "failed" {
			r.complain("left %s: %s", task.Status, task.ID)
		}
		if strings.Contains(task.Content, "no integer") {
			r.complain("a result that breaks the schema was stored: %s", task.ID)
		}
		byID[task.ID] = task
		titles[task.Title] = true
	}
	for id, closings := range acknowledged {
		task, found := byID[id]
		switch {
		case !found:
			r.complain("acknowledged task lost: %s", id)
		case len(closings) > 1 || len(closings) == 1 && closings[0].status != task.Status:
			r.complain("closed twice: %s", id)
		case len(closings) == 1 && !strings.Contains(task.Content, closings[0].content):
			r.complain("acknowledged result lost: %s", id)
		}
	}
}

// checkWakes requires each owed wake to have been accepted, under one id, and no other wake to have come.
func (r *report) checkWakes(stored []storedTask, pairs []pair) (summary string) {
	seen := map[change]*arrivals{}
	var refused int64
	for _, p := range pairs {
		p.hook.mu.Lock()
		defer p.hook.mu.Unlock()
		maps.Copy(seen, p.hook.seen)
		refused += p.hook.refused.Load()
	}
	var owed, repeated int
	for _, task := range stored {
		for _, wake := range task.owed() {
			owed++
			got := seen[wake]
			switch {
			case got == nil || got.accepted == 0:
				r.complain("never delivered: %s", wake)
			case len(got.ids) > 1:
				r.complain("delivered under %d ids: %s", len(got.ids), wake)
			case got.accepted > 1:
				repeated++
			}
			delete(seen, wake)
		}
	}
	for wake := range seen {
		r.complain("for a change that did not commit: %s", wake)
	}
	return fmt.Sprintf("%d wakes owed, %d delivered more than once, %d attempts turned away", owed, repeated, refused)
}

func (r *report) require(t *testing.T) {
	t.Helper()
	t.Log(r.summary)
	require.Empty(t, r.problems[:min(20, len(r.problems))], "%d problems", len(r.problems))
}
