package commit

import (
	"context"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// What a file can be attached to.
const (
	partRequest = "request"
	partResult  = "result"
	partMessage = "message"
)

// LockFiles keeps the files that the batch is to attach from being swept, and refuses those for which the caller's plan
// has no room. It must come before any share or task is locked.
func (b *Batch) LockFiles(ctx context.Context, files []task.File) error {
	if len(files) == 0 {
		return nil
	}
	fileIDs := rpc.Map(files, func(file task.File) string { return file.ID })
	maxBytes := plan.Of(principal.From(ctx).GetPlan()).StoredBytes
	if maxBytes > 0 {
		if err := b.LockUsage(ctx, b.actor.WorkspaceID); err != nil {
			return fmt.Errorf("lock the workspace's usage: %w", err)
		}
	}

	locked, err := b.LockFilesToAttach(ctx, fileIDs)
	if err != nil {
		return fmt.Errorf("lock the files: %w", err)
	}
	for _, id := range fileIDs {
		if !slices.Contains(locked, id) {
			return task.UnknownFile(id)
		}
	}
	if maxBytes == 0 {
		return nil
	}
	return b.checkRoomFor(ctx, fileIDs, maxBytes)
}

// checkRoomFor lets through the files that count against the workspace already, even if its plan is full.
func (b *Batch) checkRoomFor(ctx context.Context, fileIDs []string, maxBytes int) error {
	workspaceID := b.actor.WorkspaceID
	added, err := b.SumUnchargedBytes(ctx, store.SumUnchargedBytesParams{Ids: fileIDs, WorkspaceID: workspaceID})
	if err != nil {
		return fmt.Errorf("add up the files that are new to the workspace: %w", err)
	}
	if added == 0 {
		return nil
	}
	used, err := b.GetUsage(ctx, store.GetUsageParams{WorkspaceID: workspaceID, Month: plan.Month(b.writer.Now())})
	if err != nil {
		return fmt.Errorf("read the workspace's usage: %w", err)
	}
	if used.StoredBytes+added <= int64(maxBytes) {
		return nil
	}
	reached := plan.Reached{Limit: "stored_bytes", Max: maxBytes, Used: used.StoredBytes}
	remedy := fmt.Sprintf("Passing on these files of another workspace would add %d. "+
		"Leave them out, have a person delete closed tasks", added)
	return fmt.Errorf("check the plan: %w", reached.Refuse(remedy))
}

// attach notes the attachments of one step. taskID or messageID may be empty.
func (b *Batch) attach(files []task.File, part, taskID, messageID string) {
	rows := &b.attachments
	for position, file := range files {
		rows.FileIds = append(rows.FileIds, file.ID)
		rows.Parts = append(rows.Parts, part)
		rows.TaskIds = append(rows.TaskIds, taskID)
		rows.MessageIds = append(rows.MessageIds, messageID)
		rows.Positions = append(rows.Positions, int32(position))
	}
}

// saveAttachments stores all of the batch's attachments in one statement.
func (b *Batch) saveAttachments(ctx context.Context) error {
	if len(b.attachments.FileIds) == 0 {
		return nil
	}
	b.attachments.WorkspaceID = b.actor.WorkspaceID
	if err := b.CreateAttachments(ctx, b.attachments); err != nil {
		return fmt.Errorf("attach files: %w", err)
	}
	return nil
}
