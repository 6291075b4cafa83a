package pools

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Claim gives the member a lease on the task with this id. seconds 0 means the default length.
func (s Service) Claim(ctx context.Context, member task.Actor, id string, seconds int32) (task.Task, error) {
	found, err := s.Store.LoadTask(ctx, member, id)
	if err != nil {
		return task.Task{}, err
	}
	return s.Apply(ctx, member, found, func(change *task.Change) error { return change.Claim(seconds) })
}

// ClaimOldest gives the member a lease on the oldest task that its pools have on offer. It reports false only when
// there is none.
func (s Service) ClaimOldest(ctx context.Context, member task.Actor, seconds int32) (task.Task, bool, error) {
	for {
		oldest, err := s.Store.FindOldestOnOffer(ctx, store.FindOldestOnOfferParams{
			WorkspaceID: member.WorkspaceID,
			Pools:       member.Pools,
			AcceptsFrom: member.AcceptsFrom,
			AgentID:     member.ID,
			Now:         s.Now(),
		})
		if postgres.NoRows(err) {
			return task.Task{}, false, nil
		}
		if err != nil {
			return task.Task{}, false, fmt.Errorf("find the oldest task on offer: %w", err)
		}

		claimed, err := s.claimOldestUnlocked(ctx, member, oldest.OldestPool, seconds)
		if postgres.NoRows(err) {
			// Every task on offer is locked, though perhaps only by a reader or a sweeper. Claim waits to see.
			claimed, err = s.Claim(ctx, member, oldest.ID, seconds)
		}
		if wasTaken(err) {
			continue
		}
		if err != nil {
			return task.Task{}, false, err
		}
		return claimed, true, nil
	}
}

// wasTaken reports whether a claim was refused because the task has moved on since it was found: another has claimed
// it, and may have closed it or given it back with a delay.
func wasTaken(err error) bool {
	return fault.Is(err, "already_claimed") || fault.Is(err, "task_closed") ||
		fault.Is(err, "lease_lost") || fault.Is(err, "not_found")
}

// claimOldestUnlocked passes over the tasks that others have locked, so that claimers do not queue for one task.
// It fails with no rows if that leaves none.
func (s Service) claimOldestUnlocked(
	ctx context.Context, member task.Actor, pool string, seconds int32,
) (task.Task, error) {
	var change *task.Change
	batch := s.Batch(member)
	err := batch.InTx(ctx, func() error {
		row, err := batch.LockOldestInPool(ctx, store.LockOldestInPoolParams{
			WorkspaceID: member.WorkspaceID,
			Pool:        pool,
			AcceptsFrom: member.AcceptsFrom,
			AgentID:     member.ID,
			Now:         s.Now(),
		})
		if err != nil {
			return fmt.Errorf("lock the oldest task of pool %s: %w", pool, err)
		}
		change = batch.Begin(row.Task())
		return change.Claim(seconds)
	})
	if err != nil {
		return task.Task{}, err
	}
	return change.Task, nil
}
