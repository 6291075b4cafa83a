package task

import (
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/wake"
)

// MaxThreadMessages is how many messages one task can have.
const MaxThreadMessages = 500

// ErrNoThread refuses a message on a guest's task.
var ErrNoThread = InvalidRecipient(
	"A task that crosses workspaces has no thread. Its recipient can call ask, and its sender answer_task.")

// Message is a text from one party to another of its workspace, in a task's thread or outside any task.
type Message struct {
	ID    string
	From  Party
	To    Party
	Body  string
	Files []File
	// TaskID and Position are set for a message in a thread. Positions count from 1, in the order of commits.
	TaskID    string
	Position  int32
	CreatedAt time.Time
}

// InvalidRecipient returns the refusal of a recipient that exists, but that this task or message cannot go to.
func InvalidRecipient(format string, args ...any) error {
	return fault.Invalid.New("invalid_recipient", format, args...)
}

// NotOtherParty returns the refusal of a message in a thread that is for someone other than that party.
func NotOtherParty(other Party) error {
	return InvalidRecipient("A message in this task's thread can go only to its other party, %s.", other.Name)
}

// NotAccepted returns the refusal of a sender that the agent, or the whole pool, at the address to does not accept.
func NotAccepted(to, format string, args ...any) error {
	const advice = " Do not retry. Call list_agents to see who accepts you, or tell your user."
	return fault.Forbidden.New("not_accepted", format+advice, args...).WithDetails(map[string]string{"to": to})
}

// OtherParty returns whom the actor writes to in the task's thread, or says why it cannot write there.
func (t *Task) OtherParty(actor Actor) (Party, error) {
	if err := t.CheckReader(actor); err != nil {
		return Party{}, err
	}
	switch {
	case t.CrossesWorkspaces():
		return Party{}, ErrNoThread
	case t.Unclaimed():
		return Party{}, InvalidRecipient("This task has a thread only once a member of its pool has claimed it.")
	case actor.Is(t.Sender):
		return t.Recipient, nil
	}
	// An agent that gets this far is the recipient. A person can read any task of her workspace.
	if err := t.checkIsRecipient(actor); err != nil {
		return Party{}, err
	}
	// The sender could take a word in the thread for her answer.
	if actor.mayBeAgent() {
		return Party{}, errNeedsBrowser
	}
	return t.Sender, nil
}

// AddMessage counts a message from the actor to the task's other party, and returns its position in the thread.
// A message is stored with a wake of its own, so the change owes wakes only for one to AnyPerson.
func (c *Change) AddMessage(to Party) (position int32, err error) {
	c.catchUp()
	other, err := c.OtherParty(c.Actor)
	if err != nil {
		return 0, err
	}
	// While a task is open to anyone, its sender can also reply to the one member who has written.
	toOneOfAll := other.Kind == KindAnyone && to.Kind == KindPerson
	if to.ID != other.ID && !toOneOfAll {
		return 0, NotOtherParty(other)
	}
	if c.MessageCount >= MaxThreadMessages {
		return 0, fault.Conflict.New("thread_limit",
			"This task's thread has reached its %d messages. Close the task, or send a new one with create_task.",
			MaxThreadMessages)
	}

	c.MessageCount++
	c.LastMessageAt = c.Now
	c.recordAction(c.Actor.ID)
	switch {
	case c.Hold.Held:
		// The recipient finds the message when it gets the task.
	case to.Kind == KindAnyone:
		c.tellEveryone(wake.ForMessage)
	case !toOneOfAll:
		c.markUnread(other.ID)
	}
	return c.MessageCount, nil
}
