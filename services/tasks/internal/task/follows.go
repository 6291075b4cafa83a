package task

import (
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
)

var (
	// ErrUnknownEarlier refuses to follow a task that does not exist, or to which the sender was no party.
	ErrUnknownEarlier = fault.NotFound.New("not_found",
		"follows must be a task that you sent or received. Call list_tasks to see your tasks.").
		About("follows", "must be a task that you sent or received")
	// ErrFollowsAcross refuses a chain that would have a guest's task in it.
	ErrFollowsAcross = input.Refuse("follows",
		"cannot cross workspaces: neither this task nor the earlier one may be a guest's")
)

// CheckFollowableBy refuses a sender who may not name the task in follows.
func (t *Task) CheckFollowableBy(sender Actor) error {
	isParty := sender.Is(t.Sender) || sender.Is(t.Recipient)
	if !isParty || t.CheckReader(sender) != nil {
		return ErrUnknownEarlier
	}
	if t.CrossesWorkspaces() {
		return ErrFollowsAcross
	}
	return nil
}

// AsFollowed returns what the recipient of a later task may read: the request and the outcome. It lists what is shown,
// so that a new field stays hidden.
func (t *Task) AsFollowed() (Task, Progress) {
	shown := Task{
		ID:          t.ID,
		Sender:      t.Sender,
		Recipient:   t.Recipient,
		ToAnyone:    t.ToAnyone,
		Request:     t.Request,
		Files:       t.Files,
		Status:      t.Status,
		CreatedAt:   t.CreatedAt,
		UpdatedAt:   t.UpdatedAt,
		DeadlineAt:  t.DeadlineAt,
		ClosedAt:    t.ClosedAt,
		Result:      t.Result,
		ResultFiles: t.ResultFiles,
		FailCode:    t.FailCode,
		FailReason:  t.FailReason,
		Closer:      t.Closer,
		Pool:        Pool{Name: t.Pool.Name},
		Attempts:    Attempts{Failed: t.Attempts.Failed, Retryable: t.Attempts.Retryable},
	}
	known := t.progress(false)
	progress := Progress{
		State: known.State,
		Since: known.Since,
		Detail: "You can read this task because one of yours follows it. " +
			"You cannot act on it, and its questions and messages are not shown.",
		ForGuest: true,
	}
	return shown, progress
}
