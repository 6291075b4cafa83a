package task

import (
	"time"

	"github.com/replyslip-go/replyslip/pkg/wake"
)

// Reminders is the state of the nudges that a quiet task gets: some reminders to whoever owes the next step, and last
// a notice to the sender that the task has stalled.
type Reminders struct {
	// QuietSince is the time of the last activity.
	QuietSince time.Time
	// Nudges counts those that have been dealt with since QuietSince.
	Nudges    int32
	StalledAt time.Time
}

// unreadSchedule is for a task that its recipient has not read. It counts from when the task was sent, or came back
// to its pool.
var unreadSchedule = []time.Duration{5 * time.Minute, 10 * time.Minute, 20 * time.Minute, 30 * time.Minute}

// NextDue returns when Tick next has something to do, or the zero time for never.
func (t *Task) NextDue() time.Time {
	var earliest time.Time
	if t.Closed() {
		return earliest
	}
	moments := []time.Time{t.DeadlineAt, t.holdEndsAt(), t.Lease.Until, t.Pool.NextOfferAt, t.nextNudgeAt()}
	for _, moment := range moments {
		if moment.IsZero() {
			continue
		}
		if earliest.IsZero() || moment.Before(earliest) {
			earliest = moment
		}
	}
	return earliest
}

// Tick does all that has fallen due. members holds the ids of the task's pool, the best first, or of the people who
// can answer a task for AnyPerson.
func (c *Change) Tick(members []string) {
	// Even with nothing to do, the time of the next look has to be saved.
	c.Changed = true
	if c.Hold.Held && c.OpenToAnyone() && !c.Closed() {
		// The end of the hold tells those who can answer by then.
		c.Pool.OfferedTo = c.Turn.Unbarred(members)
	}
	c.catchUp()
	c.FollowPeople(members)
	if c.Closed() {
		return
	}

	reminderDue, stallDue := c.countDueNudges()
	if c.Turn.Queued && c.Status == Open {
		// The task at the front of the queue nudges for all. This one only keeps in step.
		return
	}
	if reminderDue {
		c.remind(members)
	} else if c.reached(c.Pool.NextOfferAt) {
		c.offerToNext(members, wake.ForTask)
	}
	if stallDue {
		c.stall()
	}
}

// stall tells the sender that the task has stalled. A person who owes it an answer has had all her reminders.
func (c *Change) stall() {
	c.Reminders.StalledAt = c.Now
	isHerOwnDelay := c.waitsForPerson() && c.owingSide() == Sender
	if !isHerOwnDelay && !c.Scheduled() {
		c.tell(Sender, wake.ForStall)
	}
	c.note(eventStalled, Relay, Details{})
}

// owingSide returns the side that owes an unfinished task its next step.
func (t *Task) owingSide() Side {
	if t.Status == NeedsInfo {
		return Sender
	}
	return Recipient
}

// catchUp applies a deadline, a lapse or the end of a hold that has come, so that no outcome depends on how soon Tick
// is called.
func (c *Change) catchUp() {
	if c.Closed() {
		return
	}
	switch {
	case c.reached(c.DeadlineAt):
		c.fail(StepExpire, Relay, "deadline passed")
	case c.reached(c.Lease.Until):
		c.lapse()
	case c.reached(c.holdEndsAt()):
		c.endHold()
	}
}

// reached reports whether there is such a moment, and it has come.
func (c *Change) reached(moment time.Time) bool { return !moment.IsZero() && !c.Now.Before(moment) }

// nudgeSchedule returns how long after QuietSince each nudge comes. The last one is the notice of a stall.
func (t *Task) nudgeSchedule() []time.Duration {
	quiet := time.Duration(t.Request.RemindAfterSeconds) * time.Second
	switch {
	case quiet == 0 || t.Hold.Held:
		return nil
	case t.waitsForPerson():
		return personSchedule
	case t.Marks.FirstReadAt.IsZero():
		return unreadSchedule
	default:
		return []time.Duration{quiet, 2 * quiet}
	}
}

// nextNudgeAt returns the zero time once the schedule has run out.
func (t *Task) nextNudgeAt() time.Time {
	schedule := t.nudgeSchedule()
	if int(t.Reminders.Nudges) >= len(schedule) {
		return time.Time{}
	}
	return t.Reminders.QuietSince.Add(schedule[t.Reminders.Nudges])
}

// countDueNudges moves past every nudge whose time has come, and says which kinds were among them. Several reminders
// that a stopped relay has missed thus become one.
func (c *Change) countDueNudges() (reminderDue, stallDue bool) {
	for c.reached(c.nextNudgeAt()) {
		c.Reminders.Nudges++
		wasLast := c.nextNudgeAt().IsZero()
		if wasLast {
			stallDue = true
		} else {
			reminderDue = true
		}
	}
	return reminderDue, stallDue
}

// remind wakes whoever owes the next step. For an unclaimed task that is the pool's next member.
func (c *Change) remind(members []string) {
	owing := c.owingSide()
	c.note(eventReminded, Relay, Details{"agent": c.Party(owing).Name})
	if owing == Sender || !c.Unclaimed() {
		c.tell(owing, wake.ForReminder)
		return
	}
	if c.nextMember(members) == "" {
		// Every member has been tried, so the round begins again.
		c.Pool.OfferedTo = nil
	}
	c.offerToNext(members, wake.ForReminder)
}

// recordActivity holds off the reminders. Those of a task that its recipient has not read cannot be held off.
// Nor can a person's, since beginning them again would give her more than three.
func (c *Change) recordActivity() {
	if !c.Marks.FirstReadAt.IsZero() && !c.waitsForPerson() {
		c.restartReminders()
	}
}

func (c *Change) restartReminders() { c.Reminders = Reminders{QuietSince: c.Now} }
