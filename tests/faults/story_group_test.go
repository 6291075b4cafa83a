package faults

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var groupKind = kind{
	name:   "group",
	weight: 6,
	play:   playGroup,
	damage: []damage{{
		name: "a task is counted twice",
		after: `update tasks.groups set done = done + 1
			where id in (select group_id from tasks.tasks where title = $title)`,
		want: []string{"a group miscounted its tasks"},
	}, {
		name: "the group never settles",
		after: `update tasks.groups set status = 'open'
			where id in (select group_id from tasks.tasks where title = $title)`,
		want: []string{"a group's status does not follow from its tasks"},
	}, {
		name:   "the sender is not woken",
		during: dropWakes("group"),
		want:   []string{"a group wake was never delivered"},
	}, {
		name:   "the sender is woken twice",
		during: doubleWakes("group"),
		want:   []string{"a group wake came under a second id"},
	}},
}

// playGroup sends a task to every worker, with any quorum. They all answer at once, and one in four declines.
func playGroup(p *play) {
	quorum := 1 + p.random.IntN(workerCount)
	to := fmt.Sprintf("[%q,%q,%q]", p.workers[0].Name, p.workers[1].Name, p.workers[2].Name)
	join := fmt.Sprintf(`,"join":"quorum","quorum":%d`, quorum)
	sent := p.tool(p.sender, "create_task_group", p.sendArguments(to, join))
	var answers []func()
	for _, created := range sent.Get("tasks").Array() {
		task := p.record(created.Get("id").Str, sent)
		i := slices.IndexFunc(p.workers, func(worker rt.Agent) bool { return worker.Name == created.Get("to").Str })
		if p.random.IntN(4) == 0 {
			answers = append(answers, func() { p.giveUp(p.workers[i], "fail_task", task) })
		} else {
			answers = append(answers, func() { p.complete(p.workers[i], task, p.number, "", "task_closed") })
		}
	}
	if len(answers) != workerCount {
		p.abandon("a group was made with %d tasks", len(answers))
	}
	together(answers...)
	p.verify = func(v *verdict) { verifyGroup(v, quorum) }
}

func verifyGroup(v *verdict, quorum int) {
	var done, declined, leftOver int
	for _, task := range v.stored {
		v.checkWakes(once("task", task.To), task)
		switch {
		case task.Status == "done":
			done++
		case task.FailCode == "declined":
			declined++
		default:
			leftOver++
			v.checkWakes(once("cancelled", task.To), task)
		}
	}
	v.checkWakes(once("group", v.stored[0].From), v.stored...)

	group := gjson.Parse(v.stored[0].Group)
	if group.Get("done").Int() != int64(done) || group.Get("failed").Int() != int64(declined+leftOver) {
		v.complain("a group miscounted its tasks")
	}
	// The step that settles a group cancels the rest, so neither count can go beyond what settles it.
	status := group.Get("status").Str
	isMet := status == "met" && done == quorum
	isImpossible := status == "impossible" && declined == workerCount-quorum+1
	if !isMet && !isImpossible {
		v.complain("a group's status does not follow from its tasks")
	}
}
