package commit

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/hint"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// InsertMessage stores a message with its wake, its idempotency key and its count, in one statement and one commit.
// A message with files needs a Batch.
func (w *Writer) InsertMessage(ctx context.Context, message task.Message, send Send) error {
	hints, err := insertMessage(ctx, w.Store.Shared, message, send)
	if err != nil {
		return err
	}
	w.Hints.Publish(hints...)
	return nil
}

// InsertMessage is the Writer's InsertMessage as a part of the batch's transaction, with a person's audit entry.
func (b *Batch) InsertMessage(ctx context.Context, message task.Message, send Send) error {
	hints, err := insertMessage(ctx, b.Queries, message, send)
	if err != nil {
		return err
	}
	b.hints = append(b.hints, hints...)
	b.attach(message.Files, partMessage, message.TaskID, message.ID)
	return b.recordMessage(ctx, message)
}

// insertMessage returns the hints to publish after the commit.
func insertMessage(ctx context.Context, db *store.Queries, message task.Message, send Send) ([]hint.Topic, error) {
	entry := outbox.For(send.Woken, message.CreatedAt)
	outcome, err := db.CreateMessage(ctx, store.CreateMessageParams{
		ID:             message.ID,
		WorkspaceID:    message.From.WorkspaceID,
		FromAgentID:    message.From.ID,
		FromName:       message.From.Name,
		ToAgentID:      message.To.ID,
		ToName:         message.To.Name,
		Body:           message.Body,
		Files:          store.EncodeFiles(message.Files),
		TaskID:         store.OrNull(message.TaskID),
		Position:       store.OrNull(message.Position),
		Now:            message.CreatedAt,
		IdempotencyKey: send.Key.Key,
		ArgumentsHash:  send.Key.ArgumentsHash,
		Month:          plan.Month(message.CreatedAt),
		MonthlyCap:     int32(send.MonthlyCap),
		WakeID:         entry.ID,
		WakeChannel:    entry.Channel,
		WakeDueAt:      entry.DueAt,
		WakeReason:     string(wake.ForMessage),
		Origin:         telemetry.Origin(ctx),
	})
	switch {
	case store.KeyNamesNothing(err):
		return nil, ErrMonthFull
	case err != nil:
		return nil, fmt.Errorf("store message %s: %w", message.ID, err)
	case !outcome.FirstCall:
		return nil, ErrKeyUsed
	case !outcome.Created:
		return nil, ErrMonthFull
	}
	if message.To.IsHuman() {
		// A person has no waits. Her open pages follow the workspace.
		return []hint.Topic{entry.Topic, ChangeIn(message.To.WorkspaceID)}, nil
	}
	return []hint.Topic{entry.Topic, NewsFor(message.To.ID)}, nil
}
