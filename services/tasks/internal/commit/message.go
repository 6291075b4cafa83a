package commit

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/handover"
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
	stored, err := w.insertMessage(ctx, w.Store.SharedWrites, message, send)
	if err != nil {
		return err
	}
	w.announce(stored)
	return nil
}

// InsertMessage is the Writer's InsertMessage as a part of the batch's transaction, with a person's audit entry.
func (b *Batch) InsertMessage(ctx context.Context, message task.Message, send Send) error {
	stored, err := b.writer.insertMessage(ctx, b.Queries, message, send)
	if err != nil {
		return err
	}
	b.news.add(stored)
	b.attach(message.Files, partMessage, message.TaskID, message.ID)
	return b.recordMessage(ctx, message)
}

// insertMessage returns the news to announce after the commit.
func (w *Writer) insertMessage(ctx context.Context, db *store.Queries, message task.Message, send Send) (news, error) {
	origin := telemetry.Origin(ctx)
	var stored news
	entry := stored.planWake(w.Handover, outbox.For(send.Woken, message.CreatedAt), handover.Wake{
		WorkspaceID: message.From.WorkspaceID,
		AgentID:     message.To.ID,
		Reason:      string(wake.ForMessage),
		TaskID:      store.OrNull(message.TaskID),
		Origin:      origin,
		CreatedAt:   message.CreatedAt,
	})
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
		WakeClaimed:    entry.Claimed,
		WakeReason:     string(wake.ForMessage),
		Origin:         origin,
	})
	switch {
	case store.KeyNamesNothing(err):
		return news{}, ErrMonthFull
	case err != nil:
		return news{}, fmt.Errorf("store message %s: %w", message.ID, err)
	case !outcome.FirstCall:
		return news{}, ErrKeyUsed
	case !outcome.Created:
		return news{}, ErrMonthFull
	}
	if message.To.IsHuman() {
		// A person has no waits. Her open pages follow the workspace.
		stored.hints = append(stored.hints, ChangeIn(message.To.WorkspaceID))
	} else {
		stored.hints = append(stored.hints, NewsFor(message.To.ID))
	}
	return stored, nil
}
