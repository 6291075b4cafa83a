package task

import (
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// Change is a task while one actor changes it at one moment, with all that must be saved together with it.
// Once a method has returned a refusal, the change must not be saved.
type Change struct {
	Task
	Actor Actor
	Now   time.Time
	// Jitter is a random number from 0 to 1, which lengthens the delay of a retry.
	Jitter float64

	// Changed is false while there is nothing to save.
	Changed bool
	// Steps holds the steps that were taken, in order.
	Steps  []TakenStep
	Wakes  []Wake
	Events []Event
	// NewsFor holds the ids of those whose waits must look at the task again.
	NewsFor []string
	// NoLongerDue holds the ids of those whose earlier wakes for the task are no longer needed.
	NoLongerDue []string
	// ClaimedBy is the id of the member that has taken the task from its pool in this change.
	ClaimedBy string
	// Setback says why the change has put the task back to be taken again, if it has.
	Setback string
	// Vote is set if the change completes a task whose group compares results, and the result has a value there.
	Vote *Vote
	// Reading is set if the change marks the task read for a call that can be cancelled.
	Reading *Reading

	// statusBefore is the task's status when the change began.
	statusBefore string
	// closedWhileHeld says that the change has ended the task with no word to its recipient.
	closedWhileHeld bool
	// pushStateBefore is its PushState then.
	pushStateBefore string
}

// TakenStep is a step with who took it: the change's actor, or Relay for what a clock or a relative has caused.
type TakenStep struct {
	Step  Step
	Actor Actor
}

// Wake is a wake that a change owes.
type Wake struct {
	WorkspaceID string
	// AgentID is a member's id if ToPerson.
	AgentID  string
	ToPerson bool
	Reason   wake.Reason
}

// Begin starts a change to a copy of t. Nothing that the change does reaches t, so it can be tried again.
func Begin(t Task, actor Actor, now time.Time) *Change {
	return &Change{Task: t, Actor: actor, Now: now, statusBefore: t.Status, pushStateBefore: t.PushState()}
}

// Took reports whether the change has taken the step.
func (c *Change) Took(step Step) bool {
	return slices.ContainsFunc(c.Steps, func(taken TakenStep) bool { return taken.Step.Name == step.Name })
}

// AttachedFiles returns the files of the result that this change has given the task.
func (c *Change) AttachedFiles() []File {
	if !c.Took(StepComplete) {
		return nil
	}
	return c.ResultFiles
}

// JustClosed reports whether it is this change that has closed the task.
func (c *Change) JustClosed() bool {
	return slices.ContainsFunc(c.Steps, func(taken TakenStep) bool { return taken.Step.Closes() })
}

// take moves the task as a row of the lifecycle says, and owes that row's wakes. It checks nothing.
func (c *Change) take(step Step, actor Actor) {
	c.Changed = true
	c.Steps = append(c.Steps, TakenStep{Step: step, Actor: actor})
	c.Status = step.To
	c.UpdatedAt = c.Now

	if step.By != "" && c.isOnSide(actor, step.By) {
		c.recordAction(actor.ID)
	}
	c.recordActivity()
	if c.waitsForPerson() {
		// It has just become her turn.
		c.restartReminders()
	}
	if step.Closes() {
		c.close()
		c.recordCloser(actor)
	}
	c.announce(step, Sender, step.WakesSender, actor)
	c.announce(step, Recipient, step.WakesRecipient, actor)
	if step.Closes() {
		c.closedWhileHeld = c.Hold.Held
		c.showEndOfReturned()
	}
}

// isOnSide reports whether the actor is that party itself, and does not merely speak for it.
func (t *Task) isOnSide(actor Actor, side Side) bool {
	if side == Sender {
		return actor.Is(t.Sender)
	}
	return t.isRecipient(actor)
}

// fail takes a step that ends in failure.
func (c *Change) fail(step Step, actor Actor, reason string) {
	c.FailCode = step.FailCode
	c.FailReason = reason
	c.take(step, actor)
}

// close ends the task's lease and offers, and has both parties' waits look again.
func (c *Change) close() {
	c.ClosedAt = c.Now
	c.Lease.Until = time.Time{}
	c.NewsFor = append(c.NewsFor, c.Sender.ID, c.Recipient.ID)
	c.withdrawOffers()
	c.dropDelivery()
}

// announce tells one side about a step, unless the step has no wake for it or that party took the step itself.
func (c *Change) announce(step Step, side Side, reason wake.Reason, actor Actor) {
	// A person can also take the other side's step, as when she cancels what an agent has asked of her.
	tookItself := actor.Is(c.Party(side)) && (side == step.By || actor.Kind == KindPerson)
	if reason == "" || tookItself {
		return
	}
	if side == Sender && step.Closes() && (c.Family.GroupID != "" || c.Scheduled()) {
		// The sender of a group is told once, when the group settles. That of a schedule hears from the schedule.
		c.markReadUnlessThread(c.Sender.ID)
		return
	}
	c.tell(side, reason)
}

// tell marks the task unread for a party and wakes it. A pool, a deleted party and the recipient of a held task cannot
// be told.
func (c *Change) tell(side Side, reason wake.Reason) {
	if side == Recipient && c.Hold.Held {
		return
	}
	party := c.Party(side)
	if party.Kind == KindAnyone {
		c.tellEveryone(reason)
		return
	}
	if party.ID == ids.Nil {
		return
	}
	c.markUnread(party.ID)
	c.Wakes = append(c.Wakes, Wake{
		WorkspaceID: party.WorkspaceID,
		AgentID:     party.ID,
		ToPerson:    party.Kind == KindPerson,
		Reason:      reason,
	})
}

// with returns a new list with id added. The old list may belong to the task that the change began from.
func with(list []string, id string) []string { return append(slices.Clone(list), id) }

// without returns a new list with id left out.
func without(list []string, id string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return item == id })
}
