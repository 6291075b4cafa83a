package task

import (
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// This file has the rules that set a person apart from other parties.

const (
	// PersonPrefix keeps a member's name apart from the names of agents.
	PersonPrefix = "person:"
	// AnyPerson is the address of whichever member closes the task first.
	AnyPerson = PersonPrefix + "*"

	// PersonsFirstReminder is how long a person owes a step before she is first reminded of it.
	PersonsFirstReminder = time.Hour

	viaBrowser = "browser"
)

// personSchedule is for a step that a person owes. It has three reminders, and then the notice of a stall.
var personSchedule = []time.Duration{PersonsFirstReminder, 25 * time.Hour, 49 * time.Hour, 73 * time.Hour}

var errNeedsBrowser = fault.Forbidden.New("forbidden",
	"A person answers her tasks only in a browser, because agents may be able to read her tokens and the session "+
		"that replyslip login made. Open the task in the dashboard's inbox.")

// KindOfName returns what a stored name stands for, unless it is a pool's.
func KindOfName(name string) Kind {
	switch {
	case name == AnyPerson:
		return KindAnyone
	case strings.HasPrefix(name, PersonPrefix):
		return KindPerson
	default:
		return KindAgent
	}
}

// AnyoneParty returns the recipient of a task for AnyPerson until a member closes it.
func AnyoneParty(workspaceID string) Party {
	return Party{Kind: KindAnyone, WorkspaceID: workspaceID, ID: ids.Nil, Name: AnyPerson}
}

// IsHuman reports whether the party is a person, or stands for any of them.
func (p Party) IsHuman() bool { return p.Kind == KindPerson || p.Kind == KindAnyone }

// HasPerson reports whether a person has sent the task, or is to answer it.
func (t *Task) HasPerson() bool { return t.Sender.IsHuman() || t.Recipient.IsHuman() }

// OpenToAnyone reports whether the task is for AnyPerson, and no member has made it hers by closing it.
func (t *Task) OpenToAnyone() bool { return t.Recipient.Kind == KindAnyone }

// MayBeAnsweredBy reports whether the task is unfinished and is the person's to complete, given a browser.
func (t *Task) MayBeAnsweredBy(person Actor) bool { return !t.Closed() && t.isRecipient(person) }

// Awaits reports whether the next step is the person's: a result, or the answer to a question.
func (t *Task) Awaits(person Actor) bool {
	if t.Status == NeedsInfo {
		return person.Is(t.Sender)
	}
	return t.MayBeAnsweredBy(person) && !t.Turn.Queued
}

// isRecipient reports whether the actor is the recipient, or one of the people who can still become that.
// Nobody is while the task is held.
func (t *Task) isRecipient(actor Actor) bool {
	if t.Hold.Held {
		return false
	}
	return actor.Is(t.Recipient) || (t.OpenToAnyone() && t.wasOpenTo(actor))
}

// wasOpenTo reports whether the task was sent to AnyPerson, and the actor is one of those meant.
func (t *Task) wasOpenTo(actor Actor) bool {
	isMember := actor.Kind == KindPerson && actor.WorkspaceID == t.Recipient.WorkspaceID
	return t.ToAnyone && isMember && !actor.Is(t.Sender) && !t.Turn.bars(actor.ID)
}

// waitsForPerson reports whether a person owes the next step.
func (t *Task) waitsForPerson() bool {
	return slices.Contains(Unfinished, t.Status) && t.Party(t.owingSide()).IsHuman()
}

// mayBeAgent reports whether the actor is a person by a credential that an agent could have read.
func (a Actor) mayBeAgent() bool { return a.Kind == KindPerson && a.Via != viaBrowser }

// checkPersonsSide is checkSide for a person. Any member may cancel a task that her workspace has sent, and answer a
// question for its agents. Nobody speaks for a person.
func (c *Change) checkPersonsSide(step Step) error {
	if step.By == Recipient {
		return c.checkIsRecipient(c.Actor)
	}
	if !c.Actor.SpeaksFor(c.Sender) {
		return fault.Forbidden.New("forbidden", "A guest sent this task, and only its workspace can do that.")
	}
	if step.Name == StepAnswer.Name && c.Sender.IsHuman() && !c.Actor.Is(c.Sender) {
		return fault.Forbidden.New("forbidden", "Only %s, who sent this task, can answer its questions.", c.Sender.Name)
	}
	return nil
}

// checkIsRecipient refuses a person whom the task is not for.
func (t *Task) checkIsRecipient(actor Actor) error {
	switch {
	case t.isRecipient(actor):
		return nil
	case t.Hold.Held:
		return t.refuseHeldToPerson()
	case t.wasOpenTo(actor):
		return fault.Conflict.New("task_closed", "%s has answered this task first, so it is closed.", t.Recipient.Name)
	case t.Turn.bars(actor.ID):
		return errOnePerGroup
	case t.OpenToAnyone():
		return fault.Forbidden.New("forbidden", "You sent this task, so another member has to answer it.")
	default:
		return fault.Forbidden.New("forbidden", "Only this task's recipient, %s, can do that.", t.Recipient.Address())
	}
}

// takeFromAnyone makes the member who closes a task for AnyPerson its recipient.
func (c *Change) takeFromAnyone() {
	if c.OpenToAnyone() {
		c.ClaimedBy = c.Actor.ID
		c.Recipient = c.Actor.AsParty()
	}
}

// offerToPeople tells all who can answer a new task for AnyPerson. The last of them may have gone while it was being
// sent, too late for her going to find the task, so it is soon looked at again.
func (c *Change) offerToPeople(people []string) {
	c.Pool.OfferedTo = people
	c.Pool.NextOfferAt = c.Now.Add(offerTime)
	if len(people) == 0 {
		// The task's group has named them all.
		c.Pool.NextOfferAt = c.Now
	}
	if !c.Turn.Queued {
		c.tellEveryone(StepCreate.WakesRecipient)
	}
}

// includeInOffer sees to it that a member who has joined since the task was sent hears the reply to what she wrote.
func (c *Change) includeInOffer(memberID string) {
	if !c.Closed() && !slices.Contains(c.Pool.OfferedTo, memberID) {
		c.Pool.OfferedTo = with(c.Pool.OfferedTo, memberID)
	}
}

// tellEveryone wakes those who are offered a task for AnyPerson. While it is held, and once it has closed, that is
// nobody.
func (c *Change) tellEveryone(reason wake.Reason) {
	if c.Hold.Held {
		return
	}
	c.Changed = true
	c.Pool.UnreadBy = c.Pool.OfferedTo
	for _, id := range c.Pool.OfferedTo {
		owed := Wake{WorkspaceID: c.Recipient.WorkspaceID, AgentID: id, ToPerson: true, Reason: reason}
		c.Wakes = append(c.Wakes, owed)
	}
}

// FollowPeople brings a task for AnyPerson up to date with who can answer it, and fails it if that is nobody.
func (c *Change) FollowPeople(people []string) {
	if c.Closed() || !c.OpenToAnyone() {
		return
	}
	people = c.Turn.Unbarred(people)
	if len(people) == 0 {
		c.fail(StepRecipientLeaves, Relay, "no member is left who can answer")
		return
	}
	c.Changed = true
	c.Pool.OfferedTo = people
	c.Pool.NextOfferAt = time.Time{}
}
