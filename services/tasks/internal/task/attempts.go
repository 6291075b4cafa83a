package task

import (
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/input"
)

const (
	// MaxAttempts is the most that a sender can allow.
	MaxAttempts = 10
	// MaxDelay bounds the delay of a release, and that of a retry before its jitter.
	MaxDelay = 24 * time.Hour

	// maxJitter is the largest share that is added to a retry's delay, so that tasks which failed together spread out.
	maxJitter = 0.1
	// maxKeptReason is how many characters of an earlier attempt's reason stay with the task.
	maxKeptReason = 500

	reasonLapsed = "its lease lapsed"
)

// Attempts is how the recipient's tries at a task have gone.
type Attempts struct {
	// Failed counts the attempts that have ended with the task still open.
	Failed int32
	// Earlier says why they have failed, oldest first. It is empty once a workspace has deleted its side.
	Earlier []FailedAttempt
	// Retryable says that the failure which has closed the task was a retryable one.
	Retryable bool
}

// FailedAttempt is an attempt that was followed by another. Its JSON form is stored.
type FailedAttempt struct {
	Agent    string    `json:"agent"`
	Reason   string    `json:"reason"`
	FailedAt time.Time `json:"failed_at"`
	// Return says which of the task's returns this was, from 1.
	Return int32 `json:"return"`
	// AgentID and LeaseID tell a repeat of the call that has failed the attempt. A lapse has neither.
	AgentID string `json:"agent_id,omitempty"`
	LeaseID string `json:"lease_id,omitempty"`
}

// Attempt returns the number of the current or last attempt, from 1. It is 0 for a task that is not retried.
func (t *Task) Attempt() int32 {
	if t.Request.MaxAttempts == 0 {
		return 0
	}
	return t.Attempts.Failed + 1
}

// FailAttempt ends the recipient's attempt with a failure that another attempt might not meet. The task opens again
// after a delay if it has attempts left, and fails otherwise. A repeat of the call changes nothing more.
func (c *Change) FailAttempt(reason, leaseID string) (repeated bool, err error) {
	c.catchUp()
	if c.repeatsFailure(leaseID) {
		return true, nil
	}
	if err := c.actAsRecipient(StepFail, leaseID); err != nil {
		return false, err
	}
	c.takeFromAnyone()
	switch {
	case c.Request.MaxAttempts == 0 || c.Recipient.IsHuman():
		// A person who declines is not asked again.
		c.Attempts.Retryable = true
		c.fail(StepFail, c.Actor, reason)
	case c.Attempt() >= c.Request.MaxAttempts:
		c.Attempts.Retryable = true
		c.fail(StepLastAttempt, c.Actor, reason)
	default:
		c.take(StepRetry, c.Actor)
		c.rememberHolder()
		c.retry(c.Actor, FailedAttempt{Reason: reason, FailedAt: c.Now, AgentID: c.Actor.ID, LeaseID: c.Lease.ID})
	}
	return false, nil
}

// repeatsFailure reports whether the actor has failed the latest attempt, and nobody has begun the next. Without a
// lease, that is certain only during the delay.
func (c *Change) repeatsFailure(leaseID string) bool {
	if len(c.Attempts.Earlier) == 0 || c.Closed() || c.Lease.ID != "" {
		return false
	}
	latest := c.Attempts.Earlier[len(c.Attempts.Earlier)-1]
	if latest.AgentID != c.Actor.ID {
		return false
	}
	if leaseID != "" && latest.LeaseID != "" {
		return leaseID == latest.LeaseID
	}
	return c.awaitsRetry()
}

// failAttemptByLapse ends the attempt at the moment of the lapse, however much later that is noticed.
func (c *Change) failAttemptByLapse() {
	if c.Attempt() >= c.Request.MaxAttempts {
		c.Attempts.Retryable = true
		c.fail(StepLastAttemptLapses, Relay, reasonLapsed)
		return
	}
	failed := FailedAttempt{Reason: reasonLapsed, FailedAt: c.Lease.Until}
	c.take(StepRelease, Relay)
	c.retry(Relay, failed)
}

// retry records the recipient's failed attempt, and puts the task back until the next one is due.
func (c *Change) retry(actor Actor, failed FailedAttempt) {
	failed.Agent = c.Recipient.Name
	failed.Reason = input.Cut(failed.Reason, maxKeptReason)
	failed.FailedAt = failed.FailedAt.UTC()
	notBefore := failed.FailedAt.Add(c.retryDelay())
	c.note(eventRetried, actor, Details{
		"agent":      failed.Agent,
		"attempt":    c.Attempt(),
		"detail":     failed.Reason,
		"not_before": notBefore,
	})

	c.Setback = SetbackRetried
	c.Hold.Returns++
	failed.Return = c.Hold.Returns
	c.Attempts.Earlier = append(slices.Clone(c.Attempts.Earlier), failed)
	c.Attempts.Failed++
	c.putBack(notBefore)
}

// retryDelay returns the wait after the current attempt.
func (c *Change) retryDelay() time.Duration {
	first := time.Duration(c.Request.RetryDelaySeconds) * time.Second
	doubled := min(first<<c.Attempts.Failed, MaxDelay)
	jitter := time.Duration(float64(doubled) * maxJitter * c.Jitter)
	return doubled + jitter.Truncate(time.Millisecond)
}

// awaitsRetry reports whether the task is held because an attempt has failed, and not by a send or a later release.
func (t *Task) awaitsRetry() bool {
	earlier := t.Attempts.Earlier
	return t.Hold.Held && len(earlier) > 0 && earlier[len(earlier)-1].Return == t.Hold.Returns
}
