package commit

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

var errClaimerRevoked = fault.Unauthorized.New("unauthorized",
	"You have just been revoked, so you cannot take this task.")

// saveAll saves the changes to the locked tasks.
func (b *Batch) saveAll(ctx context.Context) error {
	for _, change := range b.changes {
		if !change.Changed {
			continue
		}
		saved, err := b.save(ctx, change)
		if err != nil {
			return err
		}
		if !saved {
			return fmt.Errorf("task %s changed while it was locked", change.ID)
		}
		if !change.OwesPush() {
			continue
		}
		if err := b.PushState(ctx, change, 1); err != nil {
			return err
		}
	}
	return nil
}

// save stores a change with its wakes and events, in one statement. It stores nothing, and reports false, if the task
// has changed since it was read.
func (b *Batch) save(ctx context.Context, change *task.Change) (saved bool, err error) {
	params := saveParams(change)
	params.Origin = telemetry.Origin(ctx)
	addEvents(&params, change.Events)
	wakeNews := b.addWakes(&params, change)

	outcome, err := b.SaveTask(ctx, params)
	if err != nil {
		return false, fmt.Errorf("save task %s: %w", change.ID, err)
	}
	if !outcome.Admitted {
		return false, errClaimerRevoked
	}
	if !outcome.Saved {
		return false, nil
	}
	change.Revision++
	if outcome.Cancelled {
		change.Reading.Cancelled = true
	}
	b.news.add(wakeNews)
	b.news.hints = append(b.news.hints, hintsAbout(change)...)
	return true, nil
}

// saveParams returns the columns that can change. It has the result and the answers only if this change has set them,
// since the task may have been read without.
func saveParams(c *task.Change) store.SaveTaskParams {
	params := store.SaveTaskParams{
		ID:              c.ID,
		Revision:        c.Revision,
		Now:             c.Now,
		Status:          c.Status,
		UpdatedAt:       c.UpdatedAt,
		CompletedAt:     store.OrNull(c.ClosedAt),
		DueAt:           store.OrNull(c.NextDue()),
		ToAgentID:       c.Recipient.ID,
		ToName:          c.Recipient.Name,
		FailCode:        store.OrNull(c.FailCode),
		FailReason:      store.OrNull(c.FailReason),
		Question:        store.OrNull(c.Question),
		AskedBy:         store.OrNull(c.AskedBy),
		QuestionCount:   c.QuestionCount,
		MessageCount:    c.MessageCount,
		LastMessageAt:   store.OrNull(c.LastMessageAt),
		EventCount:      c.EventCount,
		PushCount:       c.PushCount,
		SubtaskCount:    c.Family.SubtaskCount,
		ResultBytes:     c.Sizes.Result,
		AnswersBytes:    c.Sizes.Answers,
		EventBytes:      c.Sizes.Events,
		SenderUnread:    c.Marks.SenderUnread,
		RecipientUnread: c.Marks.RecipientUnread,
		ReadAt:          store.OrNull(c.Marks.FirstReadAt),
		QuietSince:      c.Reminders.QuietSince,
		Nudges:          c.Reminders.Nudges,
		StalledAt:       store.OrNull(c.Reminders.StalledAt),
		OfferedTo:       c.Pool.OfferedTo,
		UnreadBy:        c.Pool.UnreadBy,
		NextOfferAt:     store.OrNull(c.Pool.NextOfferAt),
		Lapses:          c.Pool.Lapses,
		FormerHolders:   c.Pool.FormerHolders,
		LeaseID:         store.OrNull(c.Lease.ID),
		LeaseSeconds:    c.Lease.Seconds,
		LeaseUntil:      store.OrNull(c.Lease.Until),
		NotBefore:       store.OrNull(c.Hold.NotBefore),
		Held:            c.Hold.Held,
		Returns:         c.Hold.Returns,
		FailedAttempts:  c.Attempts.Failed,
		Retryable:       c.Attempts.Retryable,
		ReportNote:      store.OrNull(c.Report.Note),
		ReportPercent:   c.Report.Percent,
		ReportedAt:      store.OrNull(c.Report.At),
		Barred:          c.Turn.Barred,
		Queued:          c.Turn.Queued,
		ClaimerID:       store.OrNull(c.ClaimedBy),
		Readers:         c.NoLongerDue,
	}
	params.OutdatesNotifications = c.OutdatesNotifications()
	params.VouchedStatus, params.VouchedNudges = vouchedFor(c)
	params.VouchedRevision = vouchedRevision(c)
	if c.Reading != nil {
		params.CallID = &c.Reading.CallID
		params.CancellableFrom = &c.Reading.CancellableFrom
	}
	if c.Took(task.StepComplete) {
		params.Result = c.Result
		params.ResultFiles = store.EncodeFiles(c.ResultFiles)
	}
	if c.Took(task.StepAnswer) {
		params.Answers, _ = json.Marshal(c.Answers) // Plain data cannot fail to encode.
	}
	if c.Setback == task.SetbackRetried {
		params.EarlierAttempts, _ = json.Marshal(c.Attempts.Earlier) // Plain data cannot fail to encode.
	}
	if c.JustClosed() && c.Closer.Kind != "" {
		params.ClosedBy, _ = json.Marshal(c.Closer) // Plain data cannot fail to encode.
	}
	return params
}

// vouchedFor returns the columns whose check keeps release 0.1.0 from moving a person's task. Other tasks have nulls.
func vouchedFor(c *task.Change) (status *string, nudges *int32) {
	if !c.HasPerson() {
		return nil, nil
	}
	return &c.Status, &c.Reminders.Nudges
}

// vouchedRevision returns the column whose check keeps release 0.1.0 from writing a task whose rules it does not know.
func vouchedRevision(c *task.Change) *int32 {
	mayOwePush := c.PushCount > 0 && !c.Closed()
	if !c.HasJobRules() && !mayOwePush {
		return nil
	}
	return new(c.Revision + 1)
}

func addEvents(params *store.SaveTaskParams, events []task.Event) {
	for _, event := range events {
		params.EventPositions = append(params.EventPositions, event.Position)
		params.EventKinds = append(params.EventKinds, event.Kind)
		params.EventDetails = append(params.EventDetails, string(event.Details))
	}
}
