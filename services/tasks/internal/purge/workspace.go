package purge

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/rollup"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// batchSize keeps each transaction short, though a task can have megabytes.
const batchSize = 200

// Workspace deletes one workspace's data. A task that it exchanged with another workspace stays there, without this
// side's part. Every step can be repeated.
type Workspace struct {
	*commit.Writer
	ID string
}

// DeleteAll leaves nothing of the workspace. Its tasks must all be closed, and its agents unable to send more.
func (w Workspace) DeleteAll(ctx context.Context) error {
	if err := w.Store.DeleteAllSchedules(ctx, w.ID); err != nil {
		return fmt.Errorf("delete the schedules: %w", err)
	}
	for _, status := range task.Statuses {
		if err := w.deleteReceivedTasks(ctx, status); err != nil {
			return err
		}
	}
	if err := w.deleteTasksSentAsGuest(ctx); err != nil {
		return err
	}
	if err := w.deleteAllGroups(ctx); err != nil {
		return err
	}
	if _, err := w.deleteMessages(ctx, allMessages, nil); err != nil {
		return err
	}
	if err := rollup.Settle(ctx, w.Store); err != nil {
		return fmt.Errorf("remove the workspace from the counters: %w", err)
	}
	if err := w.forgetFiles(ctx); err != nil {
		return err
	}
	if err := w.Store.DeleteSettingsAndUsage(ctx, w.ID); err != nil {
		return fmt.Errorf("delete offers, shares, templates and usage: %w", err)
	}
	if err := w.Store.ForgetAuditLog(ctx, w.ID); err != nil {
		return fmt.Errorf("delete the audit log: %w", err)
	}
	return nil
}

// forgetFiles ends the workspace's part in every file. The sweeper then deletes those that nobody else has attached.
func (w Workspace) forgetFiles(ctx context.Context) error {
	for {
		forgotten, err := w.Store.ForgetFiles(ctx, store.ForgetFilesParams{WorkspaceID: w.ID, MaxRows: batchSize})
		if err != nil {
			return fmt.Errorf("forget the workspace's files: %w", err)
		}
		if forgotten == 0 {
			return nil
		}
	}
}

// newEntry returns the audit log's entry for a deletion. One that takes several commits is recorded in the first.
func (w Workspace) newEntry(
	ctx context.Context, action audit.Action, targetID string, details audit.Details,
) *audit.Entry {
	entry := audit.New(ctx, w.Now(), action, audit.Target{ID: targetID}, details)
	entry.WorkspaceID = w.ID
	return &entry
}
