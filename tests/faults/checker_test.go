package faults

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const (
	// drainPatience is how long the outbox may go without shrinking.
	drainPatience = 3 * time.Minute
	// storiesPerBatch bounds the rows that the checker holds.
	storiesPerBatch = 2000
	// verifiers lets the checks that download files overlap.
	verifiers = 4
)

// storedTask is a task as Postgres has it.
type storedTask struct {
	ID, From, To, Status, FailCode string
	// Content is the result, or the reason for failing.
	Content         string
	ClosedBy        string
	UnreadBySender  bool
	Lapses          int
	EarlierAttempts string
	Files           string
	ResultFiles     string
	// Holding has the timeline's claims and lapses, in their order.
	Holding []string
	// Group is that of the task, as JSON.
	Group string
}

const selectTasks = `
	select t.id::text, from_name, to_name, t.status, coalesce(fail_code, ''),
		coalesce(result::text, fail_reason, ''), coalesce(closed_by->>'name', ''), sender_unread > 0, lapses,
		coalesce(earlier_attempts::text, ''), coalesce(files::text, ''), coalesce(result_files::text, ''),
		case when lease_seconds > 0 then array(
			select kind from tasks.events where task_id = t.id and kind in ('claimed', 'lapsed') order by position) end,
		coalesce((select to_json(g)::text from tasks.groups g where g.id = t.group_id), '')
	from tasks.tasks t where t.id = any($1::text[]::uuid[])`

// checker compares what the clients were told, and what the receivers and watchers got, with Postgres. It works out
// the owed wakes from the tasks, and so takes the outbox's word for nothing.
type checker struct {
	t    *testing.T
	load *load
	conn *pgx.Conn

	audit auditLog
	runs  map[string][]storedRun
	// undelivered has the ids of the wakes that the history shows as failed or cancelled.
	undelivered map[string]bool
}

// check needs a healthy relay, and a load that has stopped.
func check(t *testing.T, relay *cluster, l *load) *report {
	t.Helper()
	c := &checker{t: t, load: l, conn: relay.connect()}
	defer c.conn.Close(t.Context())
	c.awaitEmptyOutbox()
	c.loadAuditLog()
	c.loadRuns()
	c.loadUndelivered()

	told := map[string]bool{}
	for batch := range slices.Chunk(l.stories, storiesPerBatch) {
		var ids []string
		for _, each := range batch {
			for _, task := range each.tasks {
				ids = append(ids, task.id)
				told[task.id] = true
			}
		}
		c.checkStories(batch, ids)
	}
	c.checkNoOtherTasks(told)
	c.checkNoOtherWakes(told)
	c.checkNoOtherEntries(told)
	return c.report()
}

// rowsOf returns a query's rows, with the columns in the order of the fields.
func rowsOf[Row any](c *checker, sql string, args ...any) []Row {
	rows, _ := c.conn.Query(c.t.Context(), sql, args...)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
	require.NoError(c.t, err, sql)
	return found
}

// awaitEmptyOutbox cuts short the two rests that take minutes: that of a backlog which a hanging receiver has put off,
// and that of a wake which a watcher has fetched in vain. A wake that is due later than those allow stays stuck.
func (c *checker) awaitEmptyOutbox() {
	const endRests = `
		with pushed as (
			update wakes.outbox set due_at = now()
			where channel <> 'local' and due_at - now() between '20 seconds' and '6 minutes')
		update wakes.outbox set fetched_until = now()
		where channel = 'local' and not cancelled and fetched_until - now() between '0' and '55 seconds'`
	// A cancelled wake is owed to nobody, and stays for as long as a watcher may have it.
	const countPending = "select count(*) from wakes.outbox where not cancelled"
	fewest, shrankAt := -1, time.Now()
	for {
		_, _ = c.conn.Exec(c.t.Context(), endRests) // it can lose a deadlock to a dispatcher, and is tried again
		pending := rowsOf[struct{ Count int }](c, countPending)[0].Count
		if pending == 0 {
			return
		}
		if fewest < 0 || pending < fewest {
			fewest, shrankAt = pending, time.Now()
		}
		if time.Since(shrankAt) > drainPatience {
			oldest := c.dump("select * from wakes.outbox order by created_at limit 3")
			c.load.complain(problem{what: fmt.Sprintf("%d wakes are stuck in the outbox:\n%s", pending, oldest)})
			return
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func (c *checker) checkStories(batch []*story, taskIDs []string) {
	stored := map[string]storedTask{}
	for _, task := range rowsOf[storedTask](c, selectTasks, taskIDs) {
		stored[task.ID] = task
	}
	var running sync.WaitGroup
	for part := range slices.Chunk(batch, storiesPerBatch/verifiers) {
		running.Go(func() {
			for _, each := range part {
				c.checkStory(each, stored)
			}
		})
	}
	running.Wait()
}

// verdict is the check of one story.
type verdict struct {
	*checker
	*story
	// stored has the story's tasks, in the order of their recording.
	stored []storedTask
	// unexplained has, by task, the wakes that no check has accounted for yet.
	unexplained map[string][]arrival
}

func (c *checker) checkStory(played *story, stored map[string]storedTask) {
	v := &verdict{checker: c, story: played, unexplained: map[string][]arrival{}}
	for _, told := range played.tasks {
		task, found := stored[told.id]
		if !found {
			v.complain("an acknowledged task was lost")
			return
		}
		v.stored = append(v.stored, task)
		v.unexplained[task.ID] = c.load.inbox.of(task.ID)
	}
	if played.verify == nil {
		return // why it was abandoned has been reported
	}
	for i, task := range v.stored {
		v.checkClosedOnce(task, played.tasks[i].closings)
	}
	played.verify(v)
	for _, wakes := range v.unexplained {
		for _, wake := range wakes {
			v.complain("a %s wake came for a change that did not commit", wake.reason.Value())
		}
	}
}

func (v *verdict) complain(format string, args ...any) {
	v.load.complain(problem{story: v.story, what: fmt.Sprintf(format, args...)})
}

func (v *verdict) checkClosedOnce(task storedTask, closings []closing) {
	switch {
	case task.Status != "done" && task.Status != "failed":
		v.complain("a task was left %s", task.Status)
	case len(closings) > 1 || len(closings) == 1 && closings[0].status != task.Status:
		v.complain("a task was closed twice")
	case len(closings) == 1 && closings[0].content != task.Content:
		v.complain("an acknowledged result was lost")
	}
}

// owed says how many wakes a change calls for. An empty agent is any.
type owed struct {
	reason, agent string
	least, most   int
}

func once(reason, agent string) owed { return owed{reason: reason, agent: agent, least: 1, most: 1} }

// checkWakes accounts for the wakes of the tasks that have this reason. Repeats under one id count as one.
func (v *verdict) checkWakes(want owed, tasks ...storedTask) {
	var came, accepted int
	for _, task := range tasks {
		v.unexplained[task.ID] = slices.DeleteFunc(v.unexplained[task.ID], func(wake arrival) bool {
			agent := wake.agent.Value()
			if wake.reason.Value() != want.reason || agent != cmp.Or(want.agent, agent) {
				return false
			}
			came++
			accepted += min(1, int(wake.accepted))
			return true
		})
	}
	if accepted < want.least {
		v.complain("a %s wake was never delivered", want.reason)
	}
	if came > want.most {
		v.complain("a %s wake came under a second id", want.reason)
	}
}

// closingWake returns the wake that is owed for the end of a task whose parties have closed it.
func (s storedTask) closingWake() owed {
	switch {
	case s.Status == "done":
		return once("result", s.From)
	case s.FailCode == "cancelled":
		return once("cancelled", s.To)
	default:
		return once("failure", s.From)
	}
}

// checkNoOtherTasks finds what was created twice, or for a sender who retried and yet was never told.
func (c *checker) checkNoOtherTasks(told map[string]bool) {
	var id, title string
	rows, _ := c.conn.Query(c.t.Context(), "select id::text, title from tasks.tasks")
	_, err := pgx.ForEachRow(rows, []any{&id, &title}, func() error {
		if !told[id] {
			const what = "a task was stored that nobody knows of"
			c.load.complain(problem{story: c.storyTitled(title), task: id, what: what})
			told[id] = true
		}
		return nil
	})
	require.NoError(c.t, err)
}

func (c *checker) storyTitled(title string) *story {
	for _, each := range c.load.stories {
		if titleOf(each.number) == title {
			return each
		}
	}
	return nil
}

func (c *checker) checkNoOtherWakes(told map[string]bool) {
	c.load.inbox.mu.Lock()
	defer c.load.inbox.mu.Unlock()
	for id, wakes := range c.load.inbox.byTask {
		// A message is about no task. A schedule sends one if a fault has its tick refused.
		if id != "" && !told[id] {
			what := fmt.Sprintf("a %s wake came for a task that does not exist", wakes[0].reason.Value())
			c.load.complain(problem{task: id, what: what})
		}
	}
}
