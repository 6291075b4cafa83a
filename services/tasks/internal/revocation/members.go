package revocation

import (
	"context"
	"fmt"

	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	"github.com/replyslip-go/replyslip/services/tasks/internal/pools"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// barMember follows a member who has gone, or has become a viewer.
func (f *Follower) barMember(ctx context.Context, event *authv1.Event) error {
	if err := forEachAgent(ctx, event, f.bar); err != nil {
		return err
	}
	for _, memberID := range event.GetAgentIds() {
		if err := f.Store.StopSchedulesOf(ctx, event.GetWorkspaceId(), memberID); err != nil {
			return err
		}
	}
	return f.failUnanswerable(ctx, event.GetWorkspaceId())
}

// bar fails the member's unfinished tasks. epoch counts the times that she has been barred or readmitted.
// The tombstone comes first. Once it stands she can send and get no new task, so none is missed.
func (f *Follower) bar(ctx context.Context, memberID string, epoch int32) error {
	tombstone := store.WriteMemberTombstoneParams{MemberID: memberID, Barred: true, Epoch: epoch}
	if err := f.Store.WriteMemberTombstone(ctx, tombstone); err != nil {
		return fmt.Errorf("write the tombstone: %w", err)
	}
	return f.revokeListedTasks(ctx, memberID, func() ([]string, error) {
		return f.Store.ListTasksOfBarredMember(ctx, store.ListTasksOfBarredMemberParams{
			MemberID:   memberID,
			Unfinished: task.Unfinished,
			MaxRows:    batchSize,
		})
	})
}

// readmit lets a viewer who has been promoted send and get tasks.
func (f *Follower) readmit(ctx context.Context, memberID string, epoch int32) error {
	err := f.Store.WriteMemberTombstone(ctx, store.WriteMemberTombstoneParams{MemberID: memberID, Epoch: epoch})
	if err != nil {
		return fmt.Errorf("lift the tombstone: %w", err)
	}
	return nil
}

// failUnanswerable fails the workspace's tasks for any person that nobody is left to answer. Each person who is left
// has sent such a task herself, or has another task of its group.
func (f *Follower) failUnanswerable(ctx context.Context, workspaceID string) error {
	// A task that is sent after the question to auth may be for someone who has joined since.
	asked := f.Now()
	people, err := f.Directory.People(ctx, workspaceID)
	if err != nil {
		return fmt.Errorf("find who is left: %w", err)
	}
	if len(people) == 0 {
		return nil
	}
	for {
		taskIDs, err := f.Store.ListUnanswerableTasks(ctx, store.ListUnanswerableTasksParams{
			WorkspaceID: workspaceID,
			People:      pools.IDs(people),
			SentBy:      asked,
			Unfinished:  task.Unfinished,
			MaxRows:     batchSize,
		})
		if err != nil {
			return fmt.Errorf("list the tasks for any person: %w", err)
		}
		if len(taskIDs) == 0 {
			return nil
		}
		batch := f.Batch(task.Relay)
		if err := batch.InTx(ctx, func() error { return batch.FailUnanswerable(ctx, taskIDs) }); err != nil {
			return fmt.Errorf("fail the tasks for any person: %w", err)
		}
	}
}
