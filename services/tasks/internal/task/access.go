package task

import (
	"github.com/replyslip-go/replyslip/pkg/fault"
)

var (
	// ErrUnknown is an agent's answer for a task that does not exist or is none of its business.
	ErrUnknown = fault.NotFound.New("not_found",
		"You sent or received no task with that id. Call list_tasks to see your tasks.")
	// ErrLeaseLost refuses an agent whose lease has ended.
	ErrLeaseLost = fault.Conflict.New("lease_lost",
		"Your lease on this task has ended, so nothing was stored. "+
			"Stop working on it, or call claim_task with its id alone to take it again if it is free.")

	errClaimed = fault.Conflict.New("already_claimed",
		"This task has been claimed, so there is nothing for you to do. "+
			"Call claim_task without an id for the next one.")
	errNotWaiting = fault.Conflict.New("task_not_waiting",
		"This task has no open question, or another one: it was answered or replaced, or the task has ended. "+
			"Call get_task to see which.")
	errClosed = fault.Conflict.New("task_closed",
		"This task is already closed and cannot change. "+
			"Call get_task to see how it ended; there is nothing more to do for it.")
)

// NotFoundFor returns the refusal for a task that does not exist. A stranger's task gets the same one, so that an id
// reveals nothing.
func NotFoundFor(actor Actor) error {
	if actor.Kind == KindPerson {
		return fault.Missing("task")
	}
	return ErrUnknown
}

// CheckReader lets in those who speak for a party, and a pool's members until one of them has claimed the task.
// It keeps the agents on the recipient's side from a task that is held.
func (t *Task) CheckReader(actor Actor) error {
	switch {
	case actor.SpeaksFor(t.Sender):
		return nil
	case t.Hold.Held && actor.Kind != KindPerson:
		return t.refuseHeld(actor)
	case actor.SpeaksFor(t.Recipient):
		return nil
	case actor.isInPoolOf(t) && t.Unclaimed():
		return nil
	case t.wasHeldBy(actor):
		return ErrLeaseLost
	case actor.isInPoolOf(t):
		return errClaimed
	default:
		return NotFoundFor(actor)
	}
}

// Check says why the actor cannot take the step now, or returns nil. It first applies whatever the clocks have
// brought. leaseID is the lease that the actor believes it holds, if it has named one.
func (c *Change) Check(step Step, leaseID string) error {
	c.catchUp()
	if err := c.CheckReader(c.Actor); err != nil {
		return err
	}
	if err := c.checkSide(step); err != nil {
		return err
	}
	if err := c.checkLease(leaseID); err != nil {
		return err
	}
	return c.checkStatus(step)
}

// checkSide refuses a reader that is on the wrong side for the step.
func (c *Change) checkSide(step Step) error {
	if c.Actor.Kind == KindPerson {
		return c.checkPersonsSide(step)
	}
	side := Recipient
	ownSteps := "complete_task, ask or fail_task"
	if c.Actor.SpeaksFor(c.Sender) {
		side = Sender
		ownSteps = "answer_task or cancel_task"
	}
	if side == step.By {
		return nil
	}
	return fault.Forbidden.New("forbidden",
		"Only this task's %s can call %s. You can call %s.", step.By, step.Name, ownSteps)
}

// checkStatus refuses a step that the lifecycle does not allow from the task's status.
func (t *Task) checkStatus(step Step) error {
	if step.Allows(t.Status) {
		return nil
	}
	refusal := errClosed
	if step.Name == StepAnswer.Name {
		refusal = errNotWaiting
	}
	if t.FailCode != "" {
		return refusal.WithDetails(map[string]string{"fail_code": t.FailCode})
	}
	return refusal
}
