package commit

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/outbox"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// PushState has the task's state pushed to its settings, from that at firstPosition on. The oldest is at 1.
// It needs the batch's transaction. So only a task with settings pays for them, and no other statement knows of them.
func (b *Batch) PushState(ctx context.Context, change *task.Change, firstPosition int32) error {
	entry := outbox.ForA2A(change.Now)
	params := store.CreatePushesParams{
		TaskID:        change.ID,
		FirstPosition: firstPosition,
		SenderID:      change.Sender.ID,
		State:         change.PushState(),
		Guest:         change.CrossesWorkspaces(),
		DueAt:         entry.DueAt,
		Now:           change.Now,
		Origin:        telemetry.Origin(ctx),
	}
	for range change.PushCount {
		params.Ids = append(params.Ids, ids.New())
	}
	if err := b.CreatePushes(ctx, params); err != nil {
		return fmt.Errorf("add the pushes of task %s: %w", change.ID, err)
	}
	b.news.hints = append(b.news.hints, entry.Topic)
	return nil
}
