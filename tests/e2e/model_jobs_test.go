package e2e

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// These are the model's rules of leases, attempts, holds and the order of claims.

var (
	// modelPriorities has the least urgent first.
	modelPriorities = []string{"low", "normal", "high", "urgent"}
	// Doubled or not, and whatever is added at random, each of these ends in a known minute, clear of both its ends.
	modelRetryDelays = []time.Duration{12 * time.Second, 72 * time.Second}
)

// modelJob is the part of a task that these rules are about.
type modelJob struct {
	priority  string
	sentAt    int
	followers []*modelTask
	reported  bool

	// leased is false when an agent has taken the task by acting on it, without a claim.
	leased   bool
	leaseEnd int
	lapses   int
	// The relay chooses these ids.
	leaseID, formerLeaseID string

	// attempt and maxAttempts are 0 for a task that is not retried.
	attempt, maxAttempts int
	retryDelay           time.Duration
	retryable            bool
	// failedBy has ended the latest attempt with fail_task, under this lease or none, and nobody has taken it since.
	failedBy, failedLeaseID string

	// heldUntil is 0 unless the task is held back, or has closed while it was.
	heldUntil int
	// The hold ends earliestReturn after minute 0, and up to jitter later.
	earliestReturn, jitter time.Duration
}

func (t *modelTask) held() bool { return t.heldUntil > 0 }

func (t *modelTask) leaseRuns() bool { return t.leased && t.status == "open" }

func (t *modelTask) hold(now int, delay, jitter time.Duration) {
	t.earliestReturn = time.Duration(now)*time.Minute + delay
	t.jitter = jitter
	t.heldUntil = int(math.Ceil(t.earliestReturn.Minutes()))
}

// offer wakes the recipient as for a new task.
func (m *model) offer(t *modelTask) {
	if t.pooled {
		t.read = false
	}
	t.quietSince = m.now
	t.nudges = 0
	t.offers = 1
	t.offeredAt = m.now
	t.wake(cmp.Or(t.to, anyMember), "task")
}

func (m *model) endHoldIfDue(t *modelTask) {
	if t.heldUntil > m.now {
		return
	}
	t.heldUntil = 0
	t.quietSince = m.now
	t.nudges = 0
	if t.status == "open" {
		m.offer(t)
	}
}

// claim gives a lease, renews it, or ends it.
func (m *model) claim(t *modelTask, c modelCall) {
	if !c.release {
		t.leased = true
		t.failedBy = ""
		t.leaseEnd = m.now + modelLease
		return
	}
	m.takeBack(t)
	switch {
	case c.delay > 0:
		t.hold(m.now, time.Duration(c.delay)*time.Minute, 0)
	case t.status == "open":
		m.offer(t)
	}
}

// takeBack takes a task from the agent that has it.
func (m *model) takeBack(t *modelTask) {
	t.formerHolders = append(t.formerHolders, t.to)
	t.formerLeaseID = cmp.Or(t.leaseID, t.formerLeaseID)
	t.leaseID = ""
	t.leased = false
	t.reported = false
	if t.pooled {
		t.to = ""
	}
}

func (m *model) fail(t *modelTask, c modelCall) {
	switch {
	case !c.retryable || t.maxAttempts == 0:
		t.retryable = c.retryable
		m.close(t, ending{failCode: "declined", wakeSender: "failure"})
	case t.attempt == t.maxAttempts:
		m.close(t, ending{failCode: "attempts_exhausted", wakeSender: "failure"})
	default:
		t.failedBy = c.actor
		t.failedLeaseID = t.leaseID
		m.retry(t, m.now)
	}
}

func (m *model) retry(t *modelTask, failedAt int) {
	delay := t.retryDelay << (t.attempt - 1)
	m.takeBack(t)
	t.status = "open"
	t.attempt++
	t.hold(failedAt, delay, delay/10)
}

// lapseIfDue takes back a task whose lease has run out, or fails it if that has happened too often.
func (m *model) lapseIfDue(t *modelTask) {
	if !t.leaseRuns() || t.leaseEnd > m.now {
		return
	}
	t.lapses++
	switch {
	case t.attempt < t.maxAttempts:
		m.retry(t, t.leaseEnd)
	case t.maxAttempts > 0:
		t.formerHolders = append(t.formerHolders, t.to)
		m.close(t, ending{failCode: "attempts_exhausted", wakeSender: "failure", wakeRecipient: "cancelled"})
	case t.pooled && t.lapses == modelMaxLapses:
		t.formerHolders = append(t.formerHolders, t.to)
		m.close(t, expiry)
	default:
		m.takeBack(t)
		m.offer(t)
	}
}

// firstInLine returns the oldest of the most urgent tasks that an agent can claim. Those of one minute are equally old.
func (m *model) firstInLine(agent string, byNameToo bool) []*modelTask {
	var line []*modelTask
	for _, t := range m.tasks {
		inPool := t.to == "" && !t.prefersAnotherThan(agent)
		byName := byNameToo && !t.pooled && t.to == agent && !t.leased
		if t.status == "open" && !t.held() && (inPool || byName) {
			line = append(line, t)
		}
	}
	if len(line) == 0 {
		return nil
	}
	first := slices.MinFunc(line, compareInLine)
	return slices.DeleteFunc(line, func(t *modelTask) bool { return compareInLine(t, first) != 0 })
}

// prefersAnotherThan reports whether a task that has failed is on offer only to the member that has not just had it.
func (t *modelTask) prefersAnotherThan(member string) bool {
	return t.attempt > 1 && t.offers == 1 && t.formerHolders[len(t.formerHolders)-1] == member
}

func compareInLine(a, b *modelTask) int {
	return cmp.Or(
		slices.Index(modelPriorities, b.priority)-slices.Index(modelPriorities, a.priority),
		a.sentAt-b.sentAt,
	)
}
