package task

import (
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/wake"
)

// ReadMarks says which party has news of the task that it has not read.
type ReadMarks struct {
	// SenderUnread and RecipientUnread are the revision that last brought that party news, or 0 once it has read that.
	SenderUnread    int32
	RecipientUnread int32
	// FirstReadAt is when the recipient first read the task, or acted on it.
	FirstReadAt time.Time
}

// UnreadRevision returns the revision that last brought the agent news, or 0 if it has nothing to read.
func (t *Task) UnreadRevision(agentID string) int32 {
	switch {
	case agentID == t.Sender.ID:
		return t.Marks.SenderUnread
	case agentID == t.Recipient.ID:
		return t.Marks.RecipientUnread
	case slices.Contains(t.Pool.UnreadBy, agentID):
		return t.Revision
	default:
		return 0
	}
}

// Reading is a call that has been shown a task. It is stored with the mark, so that its cancellation can undo that.
type Reading struct {
	CallID string
	// CancellableFrom is the time of the earliest cancellation that counts for the call.
	CancellableFrom time.Time
	// Cancelled is set when the change is saved, if the cancellation has come first.
	Cancelled bool
}

// Read records that the actor has been shown the whole task, and reports whether that was news to it.
func (c *Change) Read() (wasUnread bool, err error) {
	c.catchUp()
	if err := c.CheckReader(c.Actor); err != nil {
		return false, err
	}
	wasUnread = c.UnreadRevision(c.Actor.ID) > 0
	c.markRead(c.Actor.ID)
	if c.isRecipient(c.Actor) && c.Marks.FirstReadAt.IsZero() {
		c.Changed = true
		c.Marks.FirstReadAt = c.Now
		c.recordActivity()
	}
	return wasUnread, nil
}

// UndoRead takes back a reading whose reply the actor has dropped, and reports whether there was one to take back.
func (c *Change) UndoRead() bool {
	readerID := c.Actor.ID
	switch {
	case c.UnreadRevision(readerID) > 0:
		return false
	case c.Hold.Held && !c.Actor.Is(c.Sender):
		return false
	case c.Actor.Is(c.Sender) || c.Actor.Is(c.Recipient):
		c.markUnread(readerID)
		return true
	case slices.Contains(c.Pool.OfferedTo, readerID):
		c.Changed = true
		c.Pool.UnreadBy = with(c.Pool.UnreadBy, readerID)
		c.NewsFor = append(c.NewsFor, readerID)
		return true
	default:
		return false
	}
}

// WakeAgain owes the actor a wake for the task as it stands.
func (c *Change) WakeAgain() {
	c.Wakes = append(c.Wakes, Wake{
		WorkspaceID: c.Actor.WorkspaceID,
		AgentID:     c.Actor.ID,
		Reason:      c.latestReasonFor(c.Actor),
	})
}

// latestReasonFor works out from the task's state why the actor was last woken for it.
func (t *Task) latestReasonFor(actor Actor) wake.Reason {
	switch {
	case t.LastMessageAt.After(t.UpdatedAt):
		return wake.ForMessage
	case actor.Is(t.Sender):
		return t.latestReasonForSender()
	case t.Status == Failed:
		return wake.ForCancellation
	case t.Sizes.Answers > 0:
		return wake.ForAnswer
	default:
		return wake.ForTask
	}
}

func (t *Task) latestReasonForSender() wake.Reason {
	switch {
	case t.Family.GroupID != "" && t.Closed():
		return wake.ForGroup
	case t.Status == Done:
		return wake.ForResult
	case t.Status == Failed:
		return wake.ForFailure
	case t.Status == NeedsInfo:
		return wake.ForQuestion
	case !t.Reminders.StalledAt.IsZero():
		return wake.ForStall
	default:
		return wake.ForMessage
	}
}

// recordAction records a party's call on the task, whose reply shows the task but not its thread.
func (c *Change) recordAction(agentID string) {
	c.Changed = true
	c.markReadUnlessThread(agentID)
	byOneOfAll := c.OpenToAnyone() && agentID != c.Sender.ID
	if byOneOfAll {
		c.includeInOffer(agentID)
	}
	byRecipient := byOneOfAll || agentID == c.Recipient.ID
	if byRecipient && c.Marks.FirstReadAt.IsZero() {
		c.Marks.FirstReadAt = c.Now
	}
	c.recordActivity()
}

// recordUnseenAction records a recipient's call whose reply does not show the task. The call proves that the
// recipient knows the request, but any later news, such as an answer, stays unread.
func (c *Change) recordUnseenAction(agentID string) {
	if c.Marks.FirstReadAt.IsZero() {
		c.recordAction(agentID)
		return
	}
	c.Changed = true
	c.recordActivity()
}

// markUnread gives a party news, at the revision that this change will have.
func (c *Change) markUnread(partyID string) {
	c.Changed = true
	c.NewsFor = append(c.NewsFor, partyID)
	if partyID == c.Sender.ID {
		c.Marks.SenderUnread = c.Revision + 1
	} else {
		c.Marks.RecipientUnread = c.Revision + 1
	}
}

// markReadUnlessThread leaves a task that has messages unread, since the news may be one of them.
func (c *Change) markReadUnlessThread(agentID string) {
	if c.MessageCount == 0 {
		c.markRead(agentID)
	}
}

// markRead clears the unread mark of a party, or of a member that the task was offered to.
func (c *Change) markRead(agentID string) {
	if c.UnreadRevision(agentID) == 0 {
		return
	}
	c.Changed = true
	c.NoLongerDue = append(c.NoLongerDue, agentID)
	switch agentID {
	case c.Sender.ID:
		c.Marks.SenderUnread = 0
	case c.Recipient.ID:
		c.Marks.RecipientUnread = 0
	default:
		c.Pool.UnreadBy = without(c.Pool.UnreadBy, agentID)
	}
}
