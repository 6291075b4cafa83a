package faults

import (
	"fmt"
	"strings"
)

var plainKind = kind{
	name:   "plain",
	weight: 880,
	play:   playPlain,
	damage: []damage{{
		name:  "the task is lost",
		after: "delete from tasks.tasks where title = $title",
		want:  []string{"an acknowledged task was lost"},
	}, {
		name:  "the task is created twice",
		after: copyTask,
		want:  []string{"a task was stored that nobody knows of"},
	}, {
		name:  "the result changes",
		after: `update tasks.tasks set result = '{"number":0}' where title = $title`,
		want:  []string{"an acknowledged result was lost"},
	}, {
		name:  "the status changes",
		after: "update tasks.tasks set status = 'failed', fail_code = 'declined' where title = $title",
		want: []string{
			"a task was closed twice",
			"a failure wake was never delivered",
			"a result wake came for a change that did not commit",
		},
	}, {
		name:  "the result is marked read",
		after: "update tasks.tasks set sender_unread = 0 where title = $title",
		want:  []string{readUnseen},
	}, {
		name:   "a wake is dropped",
		during: dropWakes("result"),
		want:   []string{"a result wake was never delivered"},
	}, {
		name:   "a wake is made twice",
		during: doubleWakes("result"),
		want:   []string{"a result wake came under a second id"},
	}},
}

const readUnseen = "a result was marked read, and never delivered"

func playPlain(p *play) {
	task := p.send(p.sender, p.recipient.Name, "")
	p.complete(p.recipient, task, p.number, "")
	p.verify = verifyUnread
}

// verifyWakes is for tasks that wake their recipient as they are sent, and one party as they close.
func verifyWakes(v *verdict) {
	for _, task := range v.stored {
		v.checkWakes(once("task", task.To), task)
		v.checkWakes(task.closingWake(), task)
	}
}

// verifyUnread is for such tasks if their sender has not been shown the last one's result.
func verifyUnread(v *verdict) {
	verifyWakes(v)
	last := len(v.stored) - 1
	if !v.stored[last].UnreadBySender && !v.tasks[last].wasResent {
		v.complain(readUnseen)
	}
}

var refusedKind = kind{
	name:   "refused result",
	weight: 20,
	play:   playRefused,
	damage: []damage{{
		name:  "the refused result is kept",
		after: `update tasks.tasks set result = '{"number":"none"}' where title = $title`,
		want:  []string{"an acknowledged result was lost", "a result that breaks the schema was stored"},
	}},
}

// playRefused has the recipient break the schema, and then give up.
func playRefused(p *play) {
	task := p.send(p.sender, p.recipient.Name, "")
	arguments := fmt.Sprintf(`{"id":%q,"result":{"number":"none"}}`, task.id)
	p.tool(p.recipient, "complete_task", arguments, "result_schema_mismatch")
	p.giveUp(p.recipient, "fail_task", task)
	p.verify = func(v *verdict) {
		verifyWakes(v)
		if strings.Contains(v.stored[0].Content, "none") {
			v.complain("a result that breaks the schema was stored")
		}
	}
}

var racedKind = kind{
	name:   "race to close",
	weight: 20,
	play:   playRaced,
	damage: []damage{{
		name:  "a loser overwrites the winner",
		after: `update tasks.tasks set result = '{"number":0}' where title = $title`,
		want:  []string{"an acknowledged result was lost"},
	}},
}

// playRaced has two different results and a cancellation arrive together.
func playRaced(p *play) {
	task := p.send(p.sender, p.recipient.Name, "")
	together(
		func() { p.complete(p.recipient, task, p.number, "", "task_closed") },
		func() { p.complete(p.recipient, task, -p.number, "", "task_closed") },
		func() { p.giveUp(p.sender, "cancel_task", task) },
	)
	p.verify = verifyWakes
}
