package unread

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const (
	// undoWindow is 10 s from a reply's leaving, which is a moment after its reading.
	undoWindow = 10*time.Second + 500*time.Millisecond
	// overtakingTime is how much sooner than its call a cancellation may arrive.
	overtakingTime = time.Second
	// maxReadingsUndone bounds the work for a client that gives every call the same id.
	maxReadingsUndone = 20
	undoTimeout       = 10 * time.Second
)

// reading is what a call has marked read.
type reading struct {
	taskIDs, messageIDs []string
	// cancelled says that the call's cancellation came first, and so has not found this reading.
	cancelled bool
}

// CancellationOf is the hint that a call may have been cancelled.
func CancellationOf(callID string) hint.Topic { return hint.Topic("call:" + callID) }

// Cancel records that the reader's client has given up a call, and undoes what that call has read so far.
func (s Service) Cancel(ctx context.Context, reader task.Actor, callID string) error {
	now := s.Now()
	if err := s.Store.RecordCancellation(ctx, store.RecordCancellationParams{CallID: callID, Now: now}); err != nil {
		return fmt.Errorf("record a cancellation: %w", err)
	}
	s.Hints.Publish(CancellationOf(callID))

	readings, err := s.Store.ListReadings(ctx, store.ListReadingsParams{
		CallID:  callID,
		Since:   now.Add(-undoWindow),
		MaxRows: maxReadingsUndone,
	})
	if err != nil {
		return fmt.Errorf("find what a cancelled call has read: %w", err)
	}
	for _, row := range readings {
		if err := s.undo(ctx, reader, reading{taskIDs: row.TaskIds, messageIDs: row.MessageIds}); err != nil {
			return err
		}
	}
	return nil
}

// MayBeCancelled reports whether this replica has had a hint of the call's cancellation. It costs no query.
func (s Service) MayBeCancelled(call Call) bool {
	age := s.Now().Sub(call.Began)
	return s.Board.SignalledWithin(CancellationOf(call.ID), age+overtakingTime)
}

// IsCancelled reports whether the client has given up the call since it began.
func (s Service) IsCancelled(ctx context.Context, call Call) (bool, error) {
	if call.ID == "" {
		return false, nil
	}
	cancelled, err := s.Store.Shared.IsCancelled(ctx, store.IsCancelledParams{CallID: call.ID, Since: call.Began})
	if err != nil {
		return false, fmt.Errorf("look for a call's cancellation: %w", err)
	}
	return cancelled, nil
}

// undoIfDropped takes back a reading whose reply nobody awaits any more, since the client has cancelled or hung up.
// The call goes on either way, since the agent may still get its reply.
func (s Service) undoIfDropped(ctx context.Context, call Call, marked reading) {
	hungUp := ctx.Err() != nil
	if call.ID == "" || !hungUp && !marked.cancelled {
		return
	}
	lasting, stop := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer stop()
	if err := s.undo(lasting, call.Reader, marked); err != nil {
		s.Log.WarnContext(ctx, "cannot undo what a call has read", "error", err)
	}
}
