// Package task holds the rules of a task. It knows no storage, no protos and no clock.
//
// A Task is a plain value. To change one, begin a Change with an actor and a time, and take steps on that. The Change
// then holds the new task, with the wakes and the timeline's events that it owes.
//
// Throughout the package, an empty string and the zero time mean none.
package task

import "time"

// Task is one piece of work that a sender has asked of a recipient.
type Task struct {
	ID string
	// Revision counts the saved changes. A change is saved only onto the revision that it was made from.
	Revision  int32
	Sender    Party
	Recipient Party
	// ToAnyone says that the task was sent to AnyPerson, whether or not a member has closed it since.
	ToAnyone bool
	Request  Request
	// Files are the request's.
	Files []File
	// Follows is the id of an earlier task, which may have been deleted since.
	Follows string

	Status    string
	CreatedAt time.Time
	// UpdatedAt is the time of the last step or claim. Readings and messages do not move it.
	UpdatedAt  time.Time
	DeadlineAt time.Time
	ClosedAt   time.Time

	// Result is JSON text that matches the request's schema.
	Result      []byte
	ResultFiles []File
	FailCode    string
	FailReason  string
	// Closer holds only what the rest of the task does not say. ClosedBy gives the whole answer.
	Closer Closer

	// Question is the latest that the recipient has asked.
	Question string
	// AskedBy is set only where the asker need not be the recipient in the end. Asker answers for every task.
	AskedBy       string
	QuestionCount int32
	Answers       []Answer

	MessageCount  int32
	LastMessageAt time.Time
	EventCount    int32
	// PushCount is how many push settings the task has had.
	PushCount int32

	Marks     ReadMarks
	Reminders Reminders
	Pool      Pool
	Lease     Lease
	Hold      Hold
	Attempts  Attempts
	Report    Report
	Family    Family
	Turn      Turn
	Guest     Guest
	Sizes     Sizes
}

// Request is what the sender has asked for. It is written once.
// Each field is stored in the column of its name, and has the Go type that sqlc gives that column.
type Request struct {
	Title       string
	Description string
	// Input and InputSchema are JSON text, or nil.
	Input         []byte
	InputSchema   []byte
	ResultSchema  []byte
	AssertFormats bool
	// ExpectFiles holds patterns, each of which must match the name of one of the result's files.
	ExpectFiles []string
	// PlainDraft7 reads a result schema that names no dialect as release 0.1.0 does. It is set for the tasks that the
	// release has made, so that their verdicts stay the same.
	PlainDraft7 bool
	// BarsFirstRelease keeps 0.1.0, which would misread the result schema or ignore ExpectFiles, from storing a result.
	BarsFirstRelease bool
	// RemindAfterSeconds is how long a task that an agent has read may stay quiet. 0 turns all reminders off.
	RemindAfterSeconds int32
	// MaxAttempts is 0 for a task that is not retried.
	MaxAttempts int32
	// RetryDelaySeconds is the wait before the second attempt. It doubles for each later one.
	RetryDelaySeconds int32
	// Priority is -1 for low, 0 for normal, 1 for high and 2 for urgent.
	Priority int32
	// ScheduleID is nil unless a schedule has sent the task.
	ScheduleID *string
	// A2aMessageID is nil unless the task was sent by A2A. A2aContextID is nil unless that message named a context.
	A2aMessageID *string
	A2aContextID *string
}

// Answer is a question together with its answer. Its JSON form is stored.
type Answer struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
	// AskedBy is empty in what 0.1.0 has stored.
	AskedBy    string    `json:"asked_by,omitempty"`
	AskedAt    time.Time `json:"asked_at"`
	AnsweredAt time.Time `json:"answered_at"`
	ByPerson   bool      `json:"by_person"`
	// A2aMessageID lets an A2A client repeat its answer.
	A2aMessageID string `json:"a2a_message_id,omitempty"`
}

// Guest is the access under which a task crosses workspaces. It is empty for a task within one workspace.
type Guest struct {
	ShareID string
	// SharingEpoch is the recipient's when the task was sent.
	SharingEpoch int32
	OfferID      string
	OfferName    string
}

// Sizes counts the bytes of the parts that can be large. The counts are right even if a list has left the part unread.
type Sizes struct {
	Input   int32
	Result  int32
	Answers int32
	Events  int32
}

// Party returns the sender or the recipient.
func (t *Task) Party(side Side) Party {
	if side == Sender {
		return t.Sender
	}
	return t.Recipient
}

// Address returns where the task was sent, which stays the same when a member of a pool claims it.
// The query PageAddressedTasks works it out in the same way.
func (t *Task) Address() string {
	switch {
	case t.ToAnyone:
		return AnyPerson
	case t.Pool.Name != "":
		return PoolPrefix + t.Pool.Name
	case t.Recipient.Handle != "":
		return "@" + t.Recipient.Handle + "/" + t.Recipient.Name
	default:
		return t.Recipient.Name
	}
}

// Closed reports whether the task is done or failed.
func (t *Task) Closed() bool { return !t.ClosedAt.IsZero() }

// Scheduled reports whether a schedule has sent the task. Its sender is then not told how the task ends, or that it has
// stalled. The schedule tells her instead, once, when it begins to fail.
func (t *Task) Scheduled() bool { return t.Request.ScheduleID != nil }

// CrossesWorkspaces reports whether a guest has sent the task.
func (t *Task) CrossesWorkspaces() bool { return t.Guest.ShareID != "" }
