package task

import (
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
)

const (
	defaultLeaseSeconds = 900
	// maxLapses is for a pool's task that has no attempts to count instead.
	maxLapses = 3
	// roundsPerStall is how many releases and lapses make a task count as stalled.
	roundsPerStall = 10
)

// The setbacks after which a task is to be taken again.
const (
	SetbackRetried  = "retried"
	SetbackReleased = "released"
	SetbackLapsed   = "lapsed"
)

var (
	errHeld = fault.Conflict.New("already_claimed",
		"You hold this task already, or another process with your key does. "+
			"If it is you, go on with it; only a call with the lease_id renews a lease.")
	errNotClaimable = fault.Forbidden.New("forbidden",
		"Only a task that was sent to you, or by another agent to one of your pools, can be claimed.")
)

// Lease is one process's claim to a task, whether that was sent to a pool or by name.
type Lease struct {
	ID string
	// Seconds is the lease's length, or 0 for a lease that does not lapse. It stays when the lease has ended.
	Seconds int32
	// Until is when the lease lapses. It is zero while the lease does not run.
	Until time.Time
}

// hasHadLease reports whether a task that was sent by name has ever been claimed.
func (t *Task) hasHadLease() bool { return t.Lease.Seconds > 0 }

// Claim gives the actor a lease on a task that has none. seconds 0 means the default.
func (c *Change) Claim(seconds int32) error {
	c.catchUp()
	if err := c.checkClaim(); err != nil {
		return err
	}
	if seconds == 0 {
		seconds = defaultLeaseSeconds
	}
	c.assignToActor()
	c.Lease.Seconds = seconds
	c.extendLease()
	return nil
}

func (c *Change) checkClaim() error {
	isMember := c.Actor.isInPoolOf(&c.Task) && !c.Actor.Is(c.Sender)
	isNamed := !c.SentToPool() && c.Actor.Is(c.Recipient)
	mayClaim := (isMember || isNamed) && !c.Hold.Held
	if !mayClaim {
		if err := c.CheckReader(c.Actor); err != nil {
			return err
		}
		return errNotClaimable
	}
	if c.Actor.Is(c.Recipient) && c.Lease.ID != "" && !c.Closed() {
		return errHeld
	}
	if isMember && !c.Unclaimed() {
		return errClaimed
	}
	return c.checkStatus(StepComplete)
}

// Renew starts the actor's lease afresh. seconds 0 keeps its length.
func (c *Change) Renew(leaseID string, seconds int32) error {
	if err := c.checkHolder(leaseID); err != nil {
		return err
	}
	if seconds > 0 {
		c.Lease.Seconds = seconds
	}
	c.extendLease()
	c.recordAction(c.Actor.ID)
	return nil
}

// Release gives the task back, and holds it for the delay. That is no lapse and no attempt. A question stays open.
func (c *Change) Release(leaseID string, delay time.Duration) error {
	if err := c.checkHolder(leaseID); err != nil {
		return err
	}
	details := Details{"agent": c.Actor.Name}
	if delay > 0 {
		details["not_before"] = c.Now.Add(delay).UTC()
	}
	c.note(eventGaveBack, c.Actor, details)
	if c.Status == Open {
		c.take(StepGiveBack, c.Actor)
	}
	c.Setback = SetbackReleased
	c.Hold.Returns++
	c.rememberHolder()
	c.putBack(c.Now.Add(delay))
	c.stallIfGoingRound()
	return nil
}

// checkHolder refuses all but the holder of the current lease on an unfinished task.
func (c *Change) checkHolder(leaseID string) error {
	if !c.Actor.Is(c.Recipient) || c.Lease.ID == "" {
		return ErrLeaseLost
	}
	return c.Check(StepComplete, leaseID)
}

// checkLease refuses a lease that is not the current one, and a member whose lease has ended.
func (c *Change) checkLease(leaseID string) error {
	// On a task that has never had a lease, the id can only be a model's placeholder.
	hasLeases := c.SentToPool() || c.hasHadLease()
	isStale := hasLeases && leaseID != "" && leaseID != c.Lease.ID
	if isStale || c.wasHeldBy(c.Actor) {
		return ErrLeaseLost
	}
	return nil
}

// assignToActor gives the actor the task, with a lease that does not lapse. That suits a member that claims by acting:
// it is given no lease id, so it could not renew.
func (c *Change) assignToActor() {
	if c.Unclaimed() {
		c.takeFromPool()
	}
	c.dropDelivery()
	c.Lease = Lease{ID: ids.New()}
	if c.Status == Open {
		// Otherwise it is the time of the question, which the answer will record.
		c.UpdatedAt = c.Now
	}
	c.recordAction(c.Actor.ID)
	c.note(eventClaimed, c.Actor, Details{"agent": c.Actor.Name})
}

// extendLease gives the holder of an open task its lease's whole length from now.
func (c *Change) extendLease() {
	if c.Lease.ID != "" && c.Lease.Seconds > 0 && c.Status == Open {
		c.Lease.Until = c.Now.Add(time.Duration(c.Lease.Seconds) * time.Second)
	}
}

// lapse takes the task from a holder whose lease has run out.
func (c *Change) lapse() {
	c.note(eventLapsed, Relay, Details{"agent": c.Recipient.Name})
	c.rememberHolder()
	c.Pool.Lapses++
	switch {
	case c.Request.MaxAttempts > 0:
		c.failAttemptByLapse()
	case c.SentToPool() && c.Pool.Lapses == maxLapses:
		c.fail(StepLastLapse, Relay, "three leases lapsed")
	default:
		c.Setback = SetbackLapsed
		c.take(StepRelease, Relay)
		c.putBack(c.Now)
		c.stallIfGoingRound()
	}
}

// stallIfGoingRound tells the sender of a task that is claimed and put back again and again. Each round restarts the
// reminders and uses up no attempt, so nothing else would.
func (c *Change) stallIfGoingRound() {
	rounds := c.Hold.Returns - c.Attempts.Failed
	if c.Request.MaxAttempts == 0 {
		// Otherwise a lapse ends an attempt.
		rounds += c.Pool.Lapses
	}
	hasReminders := c.Request.RemindAfterSeconds > 0
	if rounds%roundsPerStall == 0 && hasReminders && c.Status == Open {
		c.stall()
	}
}

// putBack ends the lease and the work so far. The task goes back to its pool, or to any process of its recipient, and
// is delivered anew at notBefore.
func (c *Change) putBack(notBefore time.Time) {
	holder := c.Recipient
	c.Changed = true
	c.markRead(holder.ID)
	c.NewsFor = append(c.NewsFor, holder.ID)
	c.Lease.ID = ""
	c.Lease.Until = time.Time{}
	c.Report = Report{}
	if c.SentToPool() {
		c.Recipient = PoolParty(holder.WorkspaceID, c.Pool.Name)
	}
	c.holdUntil(notBefore)
	if c.Status == Open {
		c.deliver()
	}
}
