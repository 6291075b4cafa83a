package faults

import (
	"fmt"
	"slices"
	"time"
)

const (
	// maxSchedules is the most that a workspace can have.
	maxSchedules = 100
	// keptRuns is how many runs a schedule remembers.
	keptRuns = 50
	// longestGap is the most between two runs. An outage delays a tick, and each try that fails costs it 15 s.
	longestGap = 5 * time.Minute
)

// scheduleKind is not drawn. Its stories last from the upgrade until the load stops.
var scheduleKind = kind{
	name: "schedule",
	play: playSchedule,
	damage: []damage{{
		name:  "a run makes two tasks",
		after: copyTask,
		want:  []string{"a task was stored that nobody knows of"},
	}, {
		name:  "a run's task is lost",
		after: "delete from tasks.tasks where title = $title",
		want:  []string{"an acknowledged task was lost"},
	}, {
		name:  "a task has no run",
		after: "delete from tasks.schedule_runs where task_id in ($tasks)",
		want:  []string{"a schedule's runs and tasks do not match"},
	}, {
		name: "a tick runs twice",
		after: `insert into tasks.schedule_runs (schedule_id, at, outcome, reason, manual, task_id)
			select schedule_id, at, outcome, reason, manual, task_id from tasks.schedule_runs
			where task_id in ($tasks) order by position desc limit 1`,
		want: []string{"a tick ran twice", "a schedule's runs and tasks do not match"},
	}, {
		name: "ticks are missed",
		after: `update tasks.schedule_runs set at = at + '1 hour'::interval * position
			where task_id in ($tasks)`,
		want: []string{"a schedule missed its ticks"},
	}},
}

// playSchedule makes a schedule that ticks every minute, and answers its tasks. At the end it pauses the schedule.
func playSchedule(p *play) {
	p.patience.Stop()
	if !p.load.awaitUpgrade() {
		return
	}
	id := p.createSchedule()
	began := time.Now()
	for p.goesOn() && !hasHappened(p.load.stopping) {
		// The stories look at different seconds, once the minute's ticks are over.
		look := time.Now().Truncate(time.Minute).Add(time.Minute + time.Duration(2+p.number%20)*time.Second)
		select {
		case <-time.After(time.Until(look)):
			p.answerRuns(id)
		case <-p.load.stopping:
		}
	}

	p.patience.Reset(storyPatience)
	p.answerRuns(id)
	if len(p.tasks) == 0 {
		// A short test cannot wait for the minute, so the first tick is brought forward.
		p.load.relay.sql(`update tasks.schedules set next_at = least(next_at, now()), due_at = now()
			where next_at <= created_at + '1 minute' and id = '` + id + "'")
	}
	for p.goesOn() && len(p.tasks) == 0 {
		p.rest(claimPause)
		p.answerRuns(id)
	}
	ended := time.Now()
	p.route(p.people[0].Owner, "PATCH /schedules/"+id, `{"paused":true}`)
	p.answerRuns(id)
	p.verify = func(v *verdict) { verifySchedule(v, began, ended) }
}

// createSchedule goes by the name, which is taken if an attempt's reply was lost.
func (p *play) createSchedule() (id string) {
	maker, name := p.people[0].Owner, titleOf(p.number)
	body := fmt.Sprintf(`{"name":%q,"cron":"* * * * *","timezone":"UTC","overlap":"allow","task":{%s}}`,
		name, p.request(`"`+p.recipient.Name+`"`))
	created := p.route(maker, "POST /schedules", body, "name_taken")
	if created.ok() {
		return created.Get("schedule.id").Str
	}
	return p.route(maker, "GET /schedules", "").Get(`schedules.#(name=="` + name + `").id`).Str
}

// answerRuns completes the tasks of the runs that the story has not seen yet.
func (p *play) answerRuns(scheduleID string) {
	shown := p.route(p.people[0].Owner, "GET /schedules/"+scheduleID, "")
	for _, run := range slices.Backward(shown.Get("runs").Array()) {
		id := run.Get("task_id").Str
		isKnown := slices.ContainsFunc(p.tasks, func(task *toldTask) bool { return task.id == id })
		if id != "" && !isKnown {
			p.complete(p.recipient, p.record(id, shown), p.number, "")
		}
	}
}

type storedRun struct {
	Schedule, Outcome, TaskID string
	At                        time.Time
}

func (c *checker) loadRuns() {
	c.runs = map[string][]storedRun{}
	for _, run := range rowsOf[storedRun](c, `
		select s.name, r.outcome, coalesce(r.task_id::text, ''), r.at
		from tasks.schedule_runs r join tasks.schedules s on s.id = r.schedule_id order by r.position`) {
		c.runs[run.Schedule] = append(c.runs[run.Schedule], run)
	}
}

func verifySchedule(v *verdict, began, ended time.Time) {
	var taskIDs []string
	for _, task := range v.stored {
		// The sender is not told of a scheduled task's result.
		v.checkWakes(once("task", task.To), task)
		taskIDs = append(taskIDs, task.ID)
	}
	v.checkEntries(titleOf(v.number), "schedule.created", "schedule.paused")

	runs := v.runs[titleOf(v.number)]
	last := began
	if len(runs) >= keptRuns {
		last = runs[0].At
	}
	var sent []string
	for i, run := range runs {
		if run.Outcome == "sent" {
			sent = append(sent, run.TaskID)
		}
		if i > 0 && run.At.Truncate(time.Minute).Equal(last.Truncate(time.Minute)) {
			v.complain("a tick ran twice")
		}
		if run.At.Sub(last) > longestGap {
			v.complain("a schedule missed its ticks")
		}
		last = run.At
	}
	if ended.Sub(last) > longestGap {
		v.complain("a schedule missed its ticks")
	}
	if len(runs) >= keptRuns {
		taskIDs = taskIDs[max(0, len(taskIDs)-len(sent)):]
	}
	if !slices.Equal(sent, taskIDs) {
		v.complain("a schedule's runs and tasks do not match")
	}
}
