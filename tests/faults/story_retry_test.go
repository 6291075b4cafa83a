package faults

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const maxAttempts = 2

var retryKind = kind{
	name:   "retry",
	weight: 6,
	isSlow: true,
	isNew:  true,
	play:   playRetry,
	damage: []damage{{
		name:  "a failed attempt is forgotten",
		after: "update tasks.tasks set earlier_attempts = '[]' where title = $title",
		want:  []string{"a failed attempt was not counted exactly once"},
	}, {
		name: "a failed attempt counts twice",
		after: `update tasks.tasks set earlier_attempts = earlier_attempts::jsonb || earlier_attempts::jsonb
			where title = $title`,
		want: []string{"a failed attempt was not counted exactly once", "a task had too many attempts"},
	}, {
		name:   "the next attempt wakes nobody",
		during: dropWakes("task"),
		want:   []string{"a task wake was never delivered"},
	}},
}

// playRetry fails a task's first attempt, and in half the stories the last one too. A lapse can stand in for either.
func playRetry(p *play) {
	task := p.send(p.sender, p.recipient.Name, fmt.Sprintf(`,"max_attempts":%d,"retry_delay_seconds":1`, maxAttempts))
	recovers := p.random.IntN(2) == 0
	var failures []string
	deliveries := 1
	for p.goesOn() && len(task.closings) == 0 {
		held, claimed := p.claim(&p.recipient, task, p.load.leaseSeconds)
		if claimed.code == "task_closed" {
			break
		}
		if !claimed.ok() {
			p.rest(claimPause)
			continue
		}
		if recovers && claimed.Get("task.attempt").Int() == maxAttempts {
			p.complete(p.recipient, task, p.number, held.argument(), "lease_lost", "task_closed")
			continue
		}
		reason := "failed under " + held.id
		arguments := fmt.Sprintf(`{"id":%q,"reason":%q,"retryable":true%s}`, task.id, reason, held.argument())
		failed := p.tool(p.recipient, "fail_task", arguments, "lease_lost", "task_closed")
		if !failed.ok() {
			continue
		}
		failures = append(failures, reason)
		if failed.Get("task.status").Str == "failed" {
			p.recordClosing(task, closing{"failed", reason}, failed)
		} else if p.awaitNextAttempt(task, failed.Get("task.not_before").Time()) {
			deliveries++
		}
	}
	p.verify = func(v *verdict) { verifyRetry(v, failures, deliveries) }
}

// awaitNextAttempt reports whether the task came back to its recipient as news, which owes a wake. It may not have: a
// claim whose reply was lost can take the task first, and that wakes nobody.
func (p *play) awaitNextAttempt(task *toldTask, notBefore time.Time) (wasDelivered bool) {
	for p.goesOn() {
		news := p.tool(p.recipient, "wait", waitFor(task), "not_found", "lease_lost")
		if !news.Get("tasks.0").Exists() {
			p.rest(claimPause)
			continue
		}
		if news.at.Before(notBefore) {
			p.complain("a task was retried before its delay had passed")
		}
		return news.Get("tasks.0.status").Str == "open"
	}
	return false
}

func verifyRetry(v *verdict, failures []string, deliveries int) {
	task := v.stored[0]
	for _, reason := range failures {
		if strings.Count(task.EarlierAttempts+task.Content, reason) != 1 {
			v.complain("a failed attempt was not counted exactly once")
		}
	}
	earlier := int(gjson.Get(task.EarlierAttempts, "#").Int())
	if earlier >= maxAttempts {
		v.complain("a task had too many attempts")
	}
	if task.Status == "failed" && task.FailCode != "attempts_exhausted" {
		v.complain("a task failed with attempts left")
	}

	v.checkWakes(owed{reason: "task", agent: task.To, least: deliveries, most: maxAttempts}, task)
	v.checkWakes(task.closingWake(), task)
	if task.Content == "its lease lapsed" {
		v.checkWakes(once("cancelled", task.To), task)
	}
}
