package commit

import (
	"context"
	"errors"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

var (
	// ErrMonthFull means that the sender's plan allows no more tasks, or messages, this month.
	ErrMonthFull = errors.New("the month's sends are used up")
	// ErrKeyUsed means that an earlier call had the same idempotency key.
	ErrKeyUsed = errors.New("the idempotency key has been used")
	// ErrNotAdmitted means that a party was revoked or unshared after it was looked up.
	ErrNotAdmitted = errors.New("an agent has just been revoked")
)

// IdempotencyKey is a sender's own name for a send. The zero value means that the send has none.
type IdempotencyKey struct {
	Key string
	// ArgumentsHash tells a repeat of the send from another send that has the same key.
	ArgumentsHash []byte
}

// Send is what the statement that stores a new task or message needs to know besides.
type Send struct {
	// Woken is auth's entry for the party that the task or message wakes, or nil for none.
	Woken *directory.Agent
	Key   IdempotencyKey
	// MonthlyCap is how many the sender's workspace may send in a month, or 0 for any number.
	MonthlyCap int
}

// InsertTask stores a new task with its wake, its idempotency key and its count. That is one statement and one commit.
// A task with files needs a Batch.
func (w *Writer) InsertTask(ctx context.Context, created *task.Change, send Send) error {
	stored, err := w.insertTask(ctx, w.Store.SharedWrites, created, send)
	if errors.Is(err, ErrMonthFull) {
		// The month may have room for this send, though not for all those that it was merged with.
		stored, err = w.insertTask(ctx, w.Store.Queries, created, send)
	}
	if err != nil {
		return err
	}
	w.announce(stored)
	w.Counts.count(created)
	return nil
}

// InsertTask is the Writer's InsertTask as a part of the batch's transaction. It also stores a person's audit entry.
func (b *Batch) InsertTask(ctx context.Context, created *task.Change, send Send) error {
	stored, err := b.writer.insertTask(ctx, b.Queries, created, send)
	if err != nil {
		return err
	}
	b.news.add(stored)
	b.created = append(b.created, created)
	b.attach(created.Files, partRequest, created.ID, "")
	if err := b.addOtherWakes(ctx, created); err != nil {
		return err
	}
	return b.recordSteps(ctx, created)
}

// addOtherWakes stores the wakes beyond the first, which only a task for any person has. The statement that stores a
// task has room for one, which keeps a plain send quick.
func (b *Batch) addOtherWakes(ctx context.Context, created *task.Change) error {
	if len(created.Wakes) <= 1 {
		return nil
	}
	created.Wakes = created.Wakes[1:]
	_, err := b.save(ctx, created) // Nobody else can have changed a task that is not yet committed.
	return err
}

// insertTask returns the news to announce after the commit.
func (w *Writer) insertTask(ctx context.Context, db *store.Queries, created *task.Change, send Send) (news, error) {
	params := createParams(created)
	params.IdempotencyKey = send.Key.Key
	params.ArgumentsHash = send.Key.ArgumentsHash
	params.Month = plan.Month(created.Now)
	params.MonthlyCap = int32(send.MonthlyCap)
	params.Origin = telemetry.Origin(ctx)

	entry := outbox.For(send.Woken, created.Now)
	stored := news{hints: hintsAbout(created)}
	if len(created.Wakes) > 0 {
		entry = stored.planWake(w.Handover, entry, wakeAbout(created, created.Wakes[0], params.Origin))
		params.WakeID = entry.ID
		params.WakeAgentID = &created.Wakes[0].AgentID
		params.WakeReason = string(created.Wakes[0].Reason)
		params.WakeFromName = created.NameToTell(created.Wakes[0])
	}
	params.WakeChannel = entry.Channel
	params.WakeDueAt = entry.DueAt
	params.WakeClaimed = entry.Claimed

	outcome, err := db.CreateTask(ctx, params)
	switch {
	case store.KeyNamesNothing(err):
		return news{}, ErrMonthFull
	case err != nil:
		return news{}, fmt.Errorf("store task %s: %w", created.ID, err)
	case !outcome.Admitted:
		return news{}, ErrNotAdmitted
	case !outcome.FirstCall:
		return news{}, ErrKeyUsed
	case !outcome.Created:
		return news{}, ErrMonthFull
	}
	created.Revision++
	return stored, nil
}

// createParams returns the columns that a new task does not leave to their defaults.
func createParams(c *task.Change) store.CreateTaskParams {
	params := store.CreateTaskParams{
		ID:              c.ID,
		Status:          c.Status,
		Now:             c.Now,
		DeadlineAt:      store.OrNull(c.DeadlineAt),
		DueAt:           store.OrNull(c.NextDue()),
		FromWorkspaceID: c.Sender.WorkspaceID,
		FromAgentID:     c.Sender.ID,
		FromName:        c.Sender.Name,
		FromHandle:      store.OrNull(c.Sender.Handle),
		ToWorkspaceID:   c.Recipient.WorkspaceID,
		ToAgentID:       c.Recipient.ID,
		ToName:          c.Recipient.Name,
		ToHandle:        store.OrNull(c.Recipient.Handle),
		ToAnyone:        c.ToAnyone,
		InputBytes:      c.Sizes.Input,
		RecipientUnread: c.Marks.RecipientUnread,
		Pool:            store.OrNull(c.Pool.Name),
		SenderPools:     c.Pool.SenderPools,
		OfferedTo:       c.Pool.OfferedTo,
		NextOfferAt:     store.OrNull(c.Pool.NextOfferAt),
		ParentID:        store.OrNull(c.Family.ParentID),
		ParentSenderID:  store.OrNull(c.Family.ParentSenderID),
		RootID:          store.OrNull(c.Family.RootID),
		Depth:           c.Family.Depth,
		GroupID:         store.OrNull(c.Family.GroupID),
		AnchorID:        c.Family.AnchorID,
		Barred:          c.Turn.Barred,
		Queued:          c.Turn.Queued,
		Files:           store.EncodeFiles(c.Files),
		Follows:         store.OrNull(c.Follows),
		NotBefore:       store.OrNull(c.Hold.NotBefore),
		Held:            c.Hold.Held,
	}
	params.SetRequest(&c.Request)
	if len(c.Request.ExpectFiles) > 0 {
		params.BarsFirstRelease = true
	}
	params.VouchedStatus, params.VouchedNudges = vouchedFor(c)
	params.VouchedRevision = vouchedRevision(c)
	if c.CrossesWorkspaces() {
		params.ShareID = &c.Guest.ShareID
		params.SharingEpoch = &c.Guest.SharingEpoch
		params.OfferID = &c.Guest.OfferID
		params.OfferName = &c.Guest.OfferName
	}
	return params
}
