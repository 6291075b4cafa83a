package send

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// insertInTx stores the tasks of a call that needs locks or several statements, and returns the first. Those are a
// group, subtasks, a guest's or a person's tasks, a task for any person, a task with files, and the tasks of a sender
// with a daily cap.
func (s Service) insertInTx(
	ctx context.Context, caller *principal.Principal, call TaskCall, tasks []*outgoing,
) (task.Task, error) {
	var first task.Task
	batch := s.Batch(actor.Of(caller))
	err := batch.InTx(ctx, func() (err error) {
		if call.Alongside != nil {
			if err := call.Alongside(batch, tasks[0].ID); err != nil {
				return err
			}
		}
		if err := s.lockLimits(ctx, batch.Queries, caller, newWork{tasks: len(tasks)}); err != nil {
			return err
		}
		if err := batch.LockFiles(ctx, call.Files); err != nil {
			return err
		}
		if err := s.lockShares(ctx, batch.Queries, caller, call.Offer, tasks); err != nil {
			return err
		}
		if call.ParentID != "" {
			if err := tieToParent(ctx, batch, call.ParentID, tasks); err != nil {
				return err
			}
		}
		first, err = s.insertAll(ctx, batch, caller, call, tasks)
		return err
	})
	if err != nil {
		return task.Task{}, err
	}
	return first, nil
}

// tieToParent locks the parent and makes the tasks its subtasks.
func tieToParent(ctx context.Context, batch *commit.Batch, parentID string, tasks []*outgoing) error {
	parent, err := batch.LockWhole(ctx, parentID)
	if fault.Is(err, "not_found") {
		return task.ErrUnknownParent
	}
	if err != nil {
		return err
	}
	underRoot, err := batch.CountUnderRoot(ctx, parent.TreeID())
	if err != nil {
		return fmt.Errorf("count the subtasks in the tree of task %s: %w", parentID, err)
	}
	family, err := parent.AddSubtasks(len(tasks), int(underRoot))
	if err != nil {
		return err
	}
	for _, subtask := range tasks {
		subtask.Family = family
	}
	return nil
}

// insertAll stores the call's group, if it has one, and its tasks. It returns the first, which the idempotency key
// names.
func (s Service) insertAll(
	ctx context.Context, batch *commit.Batch, caller *principal.Principal, call TaskCall, tasks []*outgoing,
) (task.Task, error) {
	now := s.Now()
	if call.Group != nil {
		if err := insertGroup(ctx, batch, *call.Group, tasks, now); err != nil {
			return task.Task{}, err
		}
	}
	first, err := tasks[0].insert(ctx, batch, caller, call.Key, now)
	if err != nil {
		return task.Task{}, err
	}
	for _, next := range tasks[1:] {
		if _, err := next.insert(ctx, batch, caller, commit.IdempotencyKey{}, now); err != nil {
			return task.Task{}, err
		}
	}
	return first, nil
}

// insertGroup stores a new group, and puts the tasks in it.
func insertGroup(ctx context.Context, batch *commit.Batch, rule GroupRule, tasks []*outgoing, now time.Time) error {
	sender := tasks[0].Sender
	groupID := ids.New()
	err := batch.CreateGroup(ctx, store.CreateGroupParams{
		ID:          groupID,
		WorkspaceID: sender.WorkspaceID,
		AgentID:     sender.ID,
		JoinRule:    rule.Join,
		Quorum:      rule.Quorum,
		Size:        int32(len(tasks)),
		AgreeOn:     rule.AgreeOn,
		CreatedAt:   now,
	})
	if err != nil {
		return fmt.Errorf("store a group: %w", err)
	}
	for _, next := range tasks {
		next.Family.GroupID = groupID
	}
	return nil
}
