package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// explainedProblems is how many problems are shown with their rows.
const explainedProblems = 10

// problem is something that the docs promise, and that did not hold.
type problem struct {
	what string
	// story is nil, and task is empty, if it is about none.
	story *story
	task  string
}

func (p problem) String() string {
	if p.story == nil {
		return strings.TrimSpace(p.what + " " + p.task)
	}
	return fmt.Sprintf("story %d (%s): %s", p.story.number, p.story.kind.name, p.what)
}

type report struct {
	problems []problem
	summary  string
	// counts has a line for each kind of story.
	counts      string
	explanation string
}

// require prints the counts, and fails the test if there is a problem.
func (r *report) require(t *testing.T) {
	t.Helper()
	t.Logf("%s\n%s", r.summary, r.counts)
	if len(r.problems) > 0 {
		t.Fatalf("%d problems\n%s", len(r.problems), r.explanation)
	}
}

func (c *checker) report() *report {
	l := c.load
	l.mu.Lock()
	r := &report{problems: slices.Clone(l.problems)}
	l.mu.Unlock()
	r.summary = fmt.Sprintf("%d tasks; %d calls, %d retries, %d calls during rolling restarts; %s; %d problems",
		l.closed.Load(), l.calls.Load(), l.retries.Load(), l.unretriedCalls.Load(), l.inbox.summary(), len(r.problems))
	r.counts = countByKind(l.stories)
	r.explanation = c.explain(r.problems)
	return r
}

func (b *inbox) summary() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	var wakes, repeated, refused int
	for _, arrivals := range b.byTask {
		for _, wake := range arrivals {
			wakes++
			refused += int(wake.refused)
			if wake.accepted > 1 {
				repeated++
			}
		}
	}
	return fmt.Sprintf("%d wakes, %d delivered more than once, %d attempts turned away", wakes, repeated, refused)
}

func countByKind(played []*story) string {
	stories, tasks := map[*kind]int{}, map[*kind]int{}
	for _, each := range played {
		stories[each.kind]++
		tasks[each.kind] += len(each.tasks)
	}
	var text strings.Builder
	for _, each := range allKinds() {
		fmt.Fprintf(&text, "%8d stories, %8d tasks: %s\n", stories[each], tasks[each], each.name)
	}
	return text.String()
}

func allKinds() []*kind { return append(slices.Clone(drawnKinds), &scheduleKind) }

// explain counts the problems by their wording. It then shows the first few, one of each wording before any second.
func (c *checker) explain(problems []problem) string {
	counts := map[string]int{}
	var firsts, others []problem
	for _, each := range problems {
		wording, _, _ := strings.Cut(each.what, ":")
		counts[wording]++
		if counts[wording] == 1 {
			firsts = append(firsts, each)
		} else {
			others = append(others, each)
		}
	}
	var text strings.Builder
	for _, wording := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&text, "%8d x %s\n", counts[wording], wording)
	}
	for _, each := range slices.Concat(firsts, others)[:min(explainedProblems, len(problems))] {
		fmt.Fprintf(&text, "\n%s\n", each)
		if each.task != "" {
			text.WriteString(c.explainTask(each.task))
		}
		if each.story == nil {
			continue
		}
		for _, told := range each.story.tasks {
			fmt.Fprintf(&text, "  told: %+v\n%s", *told, c.explainTask(told.id))
		}
	}
	return text.String()
}

func (c *checker) explainTask(id string) string {
	var text strings.Builder
	for _, source := range []string{
		"tasks.tasks where id = $1",
		"tasks.events where task_id = $1",
		"tasks.schedule_runs where task_id = $1",
		"tasks.audit_entries where target_id = $1",
		"wakes.outbox where task_id = $1",
		"wakes.history where task_id = $1",
	} {
		table, _, _ := strings.Cut(source, " ")
		for line := range strings.Lines(c.dump("select * from "+source, id)) {
			fmt.Fprintf(&text, "  %s: %s", table, line)
		}
	}
	for _, wake := range c.load.inbox.of(id) {
		fmt.Fprintf(&text, "  received: %s, %s for %s, accepted %d times and refused %d\n",
			wake.id, wake.reason.Value(), wake.agent.Value(), wake.accepted, wake.refused)
	}
	return text.String()
}

// dump returns a line of JSON for each of a query's rows.
func (c *checker) dump(sql string, args ...any) string {
	var text strings.Builder
	asJSON := "select jsonb_strip_nulls(to_jsonb(found))::text from (" + sql + ") found"
	for _, row := range rowsOf[struct{ JSON string }](c, asJSON, args...) {
		text.WriteString(row.JSON + "\n")
	}
	return text.String()
}
