package commit

import (
	"context"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// needsFollowUp reports whether the change has consequences for other tasks.
func needsFollowUp(change *task.Change) bool { return change.EndsSubtasks() || change.CountsInGroup() }

// followUpAll carries each closing to the task's relatives. That can close more tasks, anywhere in the batch.
func (b *Batch) followUpAll(ctx context.Context) error {
	followed := map[string]bool{}
	for {
		next := slices.IndexFunc(b.changes, func(change *task.Change) bool {
			return needsFollowUp(change) && !followed[change.ID]
		})
		if next < 0 {
			return nil
		}
		closed := b.changes[next]
		followed[closed.ID] = true
		if err := b.followUp(ctx, closed); err != nil {
			return err
		}
	}
}

func (b *Batch) followUp(ctx context.Context, closed *task.Change) error {
	if closed.EndsSubtasks() {
		if err := b.endSubtasks(ctx, closed); err != nil {
			return err
		}
	}
	if closed.CountsInGroup() {
		return b.countInGroup(ctx, closed)
	}
	return nil
}

// endSubtasks cancels the unfinished subtasks of a parent that has failed.
func (b *Batch) endSubtasks(ctx context.Context, parent *task.Change) error {
	subtaskIDs, err := b.ListUnfinishedSubtasks(ctx, parent.ID)
	if err != nil {
		return fmt.Errorf("list the subtasks of task %s: %w", parent.ID, err)
	}
	subtasks, err := b.lockMany(ctx, subtaskIDs)
	if err != nil {
		return err
	}
	for _, subtask := range subtasks {
		subtask.EndWithParent(parent)
	}
	return nil
}

// countInGroup adds a closed task to its group, and cancels the tasks that are left over if that settles the group.
func (b *Batch) countInGroup(ctx context.Context, closed *task.Change) error {
	row, err := b.LockGroup(ctx, closed.Family.GroupID)
	if postgres.NoRows(err) {
		// The group's workspace is being deleted.
		return nil
	}
	if err != nil {
		return fmt.Errorf("lock the group of task %s: %w", closed.ID, err)
	}
	group := row.Group()
	settles := group.Count(closed)
	if err := b.SaveGroup(ctx, &group); err != nil {
		return fmt.Errorf("count task %s in its group: %w", closed.ID, err)
	}
	if group.Status == task.GroupOpen && closed.ToAnyone {
		return b.passTurn(ctx, closed)
	}
	if !settles {
		return nil
	}

	groupTasks, err := b.lockGroupTasks(ctx, group.ID)
	if err != nil {
		return err
	}
	closed.SettleGroup(groupTasks)
	return nil
}

// passTurn follows the closing of a task for any person, in a group that stays open.
func (b *Batch) passTurn(ctx context.Context, closed *task.Change) error {
	groupTasks, err := b.lockGroupTasks(ctx, closed.Family.GroupID)
	if err != nil {
		return err
	}
	next := closed.PassTurn(groupTasks)
	if next == nil {
		return nil
	}
	// The closed task's wakes are about to be dropped, but those who have not been told yet are still needed.
	err = b.MoveWakes(ctx, store.MoveWakesParams{
		WorkspaceID: next.Recipient.WorkspaceID,
		FromTaskID:  closed.ID,
		ToTaskID:    next.ID,
		People:      next.Pool.OfferedTo,
		Reasons:     []string{string(wake.ForTask), string(wake.ForReminder)},
	})
	if err != nil {
		return fmt.Errorf("move the wakes of task %s: %w", closed.ID, err)
	}
	return nil
}

// lockGroupTasks begins a change to each of a group's tasks, and returns them in the order of their addresses.
func (b *Batch) lockGroupTasks(ctx context.Context, groupID string) ([]*task.Change, error) {
	taskIDs, err := b.ListGroupTasks(ctx, groupID)
	if err != nil {
		return nil, fmt.Errorf("list the tasks of group %s: %w", groupID, err)
	}
	groupTasks, err := b.lockMany(ctx, taskIDs)
	slices.Reverse(groupTasks)
	return groupTasks, err
}
