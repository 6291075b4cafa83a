// Package unread marks tasks and messages read, and takes that back when a client cancels the call that showed them.
//
// A client that cancels a call drops its reply. The cancellation and the reading each leave a row, and whichever comes
// second finds the other and undoes the reading. Clients reuse request ids, so there can be doubt. The agent then
// hears twice, which does less harm than not hearing.
package unread

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Service is safe for concurrent use.
type Service struct {
	*commit.Writer
}

// Call is a call that shows a reader something.
type Call struct {
	Reader task.Actor
	// ID is the one by which the client can cancel the call. Without one it cannot.
	ID    string
	Began time.Time
}

// cancellableFrom returns the time of the earliest cancellation that counts for the call.
func (c Call) cancellableFrom() time.Time { return c.Began.Add(-overtakingTime) }

// MarkTaskRead records that the call shows a whole task, and returns the task as it is then.
func (s Service) MarkTaskRead(ctx context.Context, call Call, found task.Task) (task.Task, error) {
	shown := task.Reading{CallID: call.ID, CancellableFrom: call.cancellableFrom()}
	var wasUnread bool
	marked, err := s.Apply(ctx, call.Reader, found, func(change *task.Change) (err error) {
		wasUnread, err = change.Read()
		if wasUnread && call.ID != "" {
			change.Reading = &shown
		}
		return err
	})
	if err != nil {
		return task.Task{}, err
	}
	if wasUnread {
		s.undoIfDropped(ctx, call, reading{taskIDs: []string{marked.ID}, cancelled: shown.Cancelled})
	}
	return marked, nil
}

// MarkClosedTasksRead records that the call has shown closed tasks. revisions gives, by task id, the revision that was
// shown. News that came after that stays unread.
func (s Service) MarkClosedTasksRead(ctx context.Context, call Call, revisions map[string]int32) error {
	params := store.MarkClosedTasksReadParams{
		WorkspaceID: call.Reader.WorkspaceID,
		AgentID:     call.Reader.ID,
		Now:         s.Now(),
		CallID:      call.ID,
		Since:       call.cancellableFrom(),
	}
	for id, revision := range revisions {
		params.Ids = append(params.Ids, id)
		params.Revisions = append(params.Revisions, revision)
	}
	marked, err := s.Store.MarkClosedTasksRead(ctx, params)
	if err != nil {
		return fmt.Errorf("mark tasks read: %w", err)
	}
	s.undoIfDropped(ctx, call, reading{taskIDs: marked})
	return nil
}

// MarkMessagesRead records that the call shows these messages, which are the reader's own and outside any thread.
func (s Service) MarkMessagesRead(ctx context.Context, call Call, messageIDs []string) error {
	marked, err := s.Store.MarkMessagesRead(ctx, store.MarkMessagesReadParams{
		Ids:    messageIDs,
		Now:    s.Now(),
		CallID: call.ID,
		Since:  call.cancellableFrom(),
	})
	if err != nil {
		return fmt.Errorf("mark messages read: %w", err)
	}
	s.undoIfDropped(ctx, call, reading{messageIDs: marked})
	return nil
}

// DismissMessage marks a person's own message read, which takes it out of her inbox. Doing so again changes nothing.
func (s Service) DismissMessage(ctx context.Context, person task.Actor, id string) error {
	isOwn, err := s.Store.IsOwnMessage(ctx, store.IsOwnMessageParams{ID: id, MemberID: person.ID})
	if err != nil {
		return fmt.Errorf("look for message %s: %w", id, err)
	}
	if !isOwn {
		return fault.Missing("message")
	}
	if err := s.MarkMessagesRead(ctx, Call{Reader: person}, []string{id}); err != nil {
		return err
	}
	if err := s.Store.CancelMessageNotifications(ctx, id); err != nil {
		return fmt.Errorf("cancel the notifications of message %s: %w", id, err)
	}
	s.Hints.Publish(commit.ChangeIn(person.WorkspaceID))
	return nil
}
