package faults

import (
	"context"
	"fmt"
	"time"
)

const (
	// holdTime lets a wait reach the relay, on a machine that is not busy. Nothing depends on its doing so.
	holdTime = 50 * time.Millisecond
	// A cancellation counts from overtakingTime before its call until undoWindow after the reply.
	overtakingTime = time.Second
	undoWindow     = 10 * time.Second
)

var heldWaitKind = kind{
	name:   "held wait",
	weight: 8,
	isSlow: true,
	play:   playHeldWait,
	damage: []damage{{
		name: "the wait shows another result",
		during: `create function tasks.damage_$number() returns trigger language plpgsql as $$ begin
				new.result = '{"number":0}'; return new;
			end $$;
			create trigger damage_$number before update on tasks.tasks for each row
				when (new.title = $title and new.status = 'done') execute function tasks.damage_$number()`,
		want: []string{"an acknowledged result was lost", "a wait delivered a result that nobody gave"},
	}},
}

var cancelledWaitKind = kind{
	name:   "cancelled wait",
	weight: 8,
	isSlow: true,
	play:   playCancelledWait,
	damage: []damage{{
		name:  "the reading is not undone",
		after: "update tasks.tasks set sender_unread = 0 where title = $title",
		want:  []string{readUnseen},
	}},
}

// waitFor holds a wait only briefly, since the end of a rolling restart waits for it.
func waitFor(task *toldTask) string {
	return fmt.Sprintf(`{"task_ids":[%q],"timeout_seconds":2}`, task.id)
}

// playHeldWait has the sender wait while the task is completed. In half the stories it first hangs up on a wait.
func playHeldWait(p *play) {
	task := p.send(p.sender, p.recipient.Name, "")
	if p.random.IntN(2) == 0 {
		ctx, hangUp := context.WithTimeout(p.ctx, holdTime)
		p.load.attempt(ctx, toolRequest(p.sender, 0, "wait", waitFor(task)))
		hangUp()
	}
	completed := make(chan struct{})
	together(
		func() { p.awaitResult(task, completed) },
		func() {
			p.rest(holdTime)
			p.complete(p.recipient, task, p.number, "")
			close(completed)
		},
	)
	p.verify = verifyWakes
}

func (p *play) awaitResult(task *toldTask, completed <-chan struct{}) {
	for p.goesOn() {
		wasCompleted := hasHappened(completed)
		result := p.tool(p.sender, "wait", waitFor(task)).Get("tasks.0.result")
		switch {
		case result.Raw == resultOf(p.number):
			return
		case result.IsObject():
			p.complain("a wait delivered a result that nobody gave")
			return
		case wasCompleted:
			p.abandon("a wait did not return a closed task")
		}
	}
}

// playCancelledWait has the sender give up on a wait and drop its reply, so the result must stay unread. If the
// cancellation cannot be shown to have come in time, the story tries again with another task.
func playCancelledWait(p *play) {
	// Release 0.1.0 can fail to undo a reading if it crashes.
	isPromised := hasHappened(p.load.upgrade)
	for p.goesOn() {
		cameInTime := p.cancelWait(p.send(p.sender, p.recipient.Name, ""))
		if cameInTime || !isPromised {
			break
		}
		p.rest(claimPause)
	}
	p.verify = verifyWakes
	if isPromised {
		p.verify = verifyUnread
	}
}

// cancelWait cancels a wait at about the time that its task is completed, or once it has returned.
func (p *play) cancelWait(task *toldTask) (cameInTime bool) {
	cancelsLate := p.random.IntN(2) == 0
	cancelAfter := time.Duration(p.random.Int64N(int64(holdTime * 3 / 2)))

	var waited, cancelled reply
	var cancelling time.Time
	returned := make(chan struct{})
	began := time.Now()
	together(
		func() {
			waited = p.load.attempt(p.ctx, toolRequest(p.sender, p.number, "wait", waitFor(task)))
			close(returned)
		},
		func() {
			p.rest(holdTime)
			p.complete(p.recipient, task, p.number, "")
		},
		func() {
			p.rest(cancelAfter)
			if cancelsLate {
				<-returned
			}
			cancelling = time.Now()
			const notification = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`
			cancelled = p.call(mcpRequest(p.sender, fmt.Appendf(nil, notification, p.number)))
		},
	)
	// A wait that got no answer may reach the relay at any later time.
	return waited.ok() && waited.at.Sub(cancelling) < overtakingTime && cancelled.at.Sub(began) < undoWindow
}
