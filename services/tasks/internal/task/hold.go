package task

import (
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

// Hold keeps a task from its recipient until some time. A send can begin one, and so can a retry and a release.
type Hold struct {
	// NotBefore is when the latest hold ends, or has ended.
	NotBefore time.Time
	// Held stays set on a task that closes before its recipient has ever had it.
	Held bool
	// Returns counts the releases and the retries.
	Returns int32
}

// holdUntil begins a hold, unless that moment has come.
func (c *Change) holdUntil(moment time.Time) {
	if moment.After(c.Now) {
		c.Hold.NotBefore = moment
		c.Hold.Held = true
	}
}

// holdEndsAt returns the zero time for a task that is not held.
func (t *Task) holdEndsAt() time.Time {
	if !t.Hold.Held {
		return time.Time{}
	}
	return t.Hold.NotBefore
}

// endHold gives the task to its recipient.
func (c *Change) endHold() {
	c.Changed = true
	c.Hold.Held = false
	c.restartReminders()
	if c.Status == Open {
		// To a recipient that lists what has changed, the task is new.
		c.UpdatedAt = c.Now
		c.deliver()
	}
}

// deliver has the recipient of an open task woken as for a new one. While the task is held, that waits.
func (c *Change) deliver() {
	if c.Hold.Held {
		return
	}
	c.restartReminders()
	switch {
	case c.Unclaimed():
		c.Marks.FirstReadAt = time.Time{}
		c.Pool.NextOfferAt = c.Now
	case !c.Turn.Queued:
		c.tell(Recipient, StepCreate.WakesRecipient)
	}
}

// dropDelivery takes back the wakes of a delivery in this very change, which has gone on to claim or close the task.
func (c *Change) dropDelivery() {
	c.Wakes = slices.DeleteFunc(c.Wakes, func(owed Wake) bool { return owed.Reason == StepCreate.WakesRecipient })
}

// showEndOfReturned lets a recipient that has had the task read how it has ended, though it was not woken for that.
func (c *Change) showEndOfReturned() {
	if c.Hold.Returns > 0 {
		c.Hold.Held = false
	}
}

// refuseHeld is the answer to all but those who speak for the sender, and the people of the recipient's workspace.
// Only an agent that has had the task learns that it exists.
func (t *Task) refuseHeld(actor Actor) error {
	hasHadIt := actor.Is(t.Recipient) || t.wasHeldBy(actor)
	if t.Hold.Returns == 0 || !hasHadIt {
		return NotFoundFor(actor)
	}
	until := t.Hold.NotBefore.UTC().Format(time.RFC3339)
	refusal := fault.Conflict.New("lease_lost",
		"This task has been given back, and is held until %s, so nothing was stored. Stop working on it.", until)
	return refusal.WithDetails(map[string]string{"not_before": until})
}

// refuseHeldToPerson refuses the step of a person, who can see a held task as she can any other of her workspace.
func (t *Task) refuseHeldToPerson() error {
	if t.Closed() {
		return errClosed
	}
	return fault.Forbidden.New("forbidden", "This task is held until %s. Nobody can answer it before then.",
		t.Hold.NotBefore.UTC().Format(time.RFC3339))
}

// HasJobRules reports whether an unfinished task goes by rules that release 0.1.0 does not know: those of holds, of
// attempts, or of a lease outside a pool.
func (t *Task) HasJobRules() bool {
	hasOwnLease := !t.SentToPool() && t.hasHadLease()
	return !t.Closed() && (t.Hold.Held || t.Hold.Returns > 0 || t.Request.MaxAttempts > 0 || hasOwnLease)
}
