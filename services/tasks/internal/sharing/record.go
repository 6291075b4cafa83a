package sharing

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// record writes an entry of the audit log that commits with the edit.
func (e *edit) record(ctx context.Context, action audit.Action, target audit.Target, details audit.Details) error {
	details["agent"] = e.agent.GetName()
	details["agent_id"] = e.agent.GetId()
	return e.tx.Record(ctx, audit.New(ctx, e.now, action, target, details))
}

// recordOffer says which of an offer's fields have changed, but not their text. A new offer had no name before.
func (e *edit) recordOffer(ctx context.Context, old, changed store.TasksOffer) error {
	target := audit.Target{ID: changed.ID, Name: changed.Name}
	details := audit.Details{}
	if old.Name == "" {
		return e.record(ctx, audit.OfferCreated, target, details)
	}
	if old.Name != changed.Name {
		details["previous_name"] = old.Name
	}
	details.NoteChanged("description", old.Description != changed.Description)
	details.NoteChanged("result_schema", !bytes.Equal(old.ResultSchema, changed.ResultSchema))
	details.NoteChanged("input_schema", !bytes.Equal(old.InputSchema, changed.InputSchema))
	details.NoteChanged("expect_files", !slices.Equal(old.ExpectFiles, changed.ExpectFiles))
	details.NoteChanged("accepts_files", old.AcceptsFiles != changed.AcceptsFiles)
	return e.record(ctx, audit.OfferUpdated, target, details)
}

// recordShare records a share's new terms, unless the edit has left them as they were.
func (e *edit) recordShare(ctx context.Context, action audit.Action, share store.TasksShare) error {
	old, _ := e.shareWithID(share.ID)
	status := statusOf(share, e.agent.Agent)
	unchanged := statusOf(old, e.agent.Agent) == status &&
		old.DailyCap == share.DailyCap &&
		slices.Equal(old.OfferIds, share.OfferIds)
	if unchanged {
		return nil
	}

	offers, err := e.tx.ListOfferNames(ctx, e.agent.GetId())
	if err != nil {
		return fmt.Errorf("list the offers: %w", err)
	}
	granted := []string{}
	for _, offer := range offers {
		if slices.Contains(share.OfferIds, offer.ID) {
			granted = append(granted, offer.Name)
		}
	}
	return e.record(ctx, action, audit.Target{ID: share.ID, Name: "@" + share.GuestHandle}, audit.Details{
		"status":    status,
		"offers":    granted,
		"daily_cap": share.DailyCap,
	})
}
