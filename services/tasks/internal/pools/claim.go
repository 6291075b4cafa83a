package pools

import (
	"context"
	"fmt"
	"time"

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
	return s.claimBest(ctx, member, seconds, s.findInPools)
}

// ClaimAny is ClaimOldest that also chooses among the tasks that were sent to the agent by name and have no lease.
func (s Service) ClaimAny(ctx context.Context, agent task.Actor, seconds int32) (task.Task, bool, error) {
	return s.claimBest(ctx, agent, seconds, s.findAnywhere)
}

// candidate is the task at the front of a queue.
type candidate struct {
	id string
	// pool is empty for the queue of tasks that were sent by name.
	pool      string
	priority  int32
	createdAt time.Time
}

func (c *candidate) goesBefore(other *candidate) bool {
	if c.priority != other.priority {
		return c.priority > other.priority
	}
	return c.createdAt.Before(other.createdAt)
}

// finder returns the task that an agent should claim next, or nil for none.
type finder func(ctx context.Context, agent task.Actor) (*candidate, error)

func (s Service) claimBest(ctx context.Context, agent task.Actor, seconds int32, find finder) (task.Task, bool, error) {
	for {
		best, err := find(ctx, agent)
		if err != nil || best == nil {
			return task.Task{}, false, err
		}
		claimed, err := s.claimFirstUnlocked(ctx, agent, best, seconds)
		if postgres.NoRows(err) {
			// Every task on offer is locked, though perhaps only by a reader or a sweeper. Claim waits to see.
			claimed, err = s.Claim(ctx, agent, best.id, seconds)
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

func (s Service) findInPools(ctx context.Context, member task.Actor) (*candidate, error) {
	row, err := s.Store.FindOldestOnOffer(ctx, store.FindOldestOnOfferParams{
		WorkspaceID: member.WorkspaceID,
		Pools:       member.Pools,
		AcceptsFrom: member.AcceptsFrom,
		AgentID:     member.ID,
		Now:         s.Now(),
	})
	if postgres.NoRows(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("find the oldest task on offer: %w", err)
	}
	return &candidate{id: row.ID, pool: row.OldestPool, priority: row.Priority, createdAt: row.CreatedAt}, nil
}

func (s Service) findAnywhere(ctx context.Context, agent task.Actor) (*candidate, error) {
	inPools, err := s.findInPools(ctx, agent)
	if err != nil {
		return nil, err
	}
	row, err := s.Store.FindBestByName(ctx, store.FindBestByNameParams{AgentID: agent.ID, Now: s.Now()})
	if postgres.NoRows(err) {
		return inPools, nil
	}
	if err != nil {
		return nil, fmt.Errorf("find the best task sent by name: %w", err)
	}
	byName := &candidate{id: row.ID, priority: row.Priority, createdAt: row.CreatedAt}
	if inPools != nil && inPools.goesBefore(byName) {
		return inPools, nil
	}
	return byName, nil
}

// claimFirstUnlocked passes over the tasks of a queue that others have locked, so that claimers do not wait for one
// task. It fails with no rows if that leaves none.
func (s Service) claimFirstUnlocked(
	ctx context.Context, agent task.Actor, best *candidate, seconds int32,
) (task.Task, error) {
	var change *task.Change
	batch := s.Batch(agent)
	err := batch.InTx(ctx, func() error {
		row, err := s.lockFirst(ctx, batch.Queries, agent, best)
		if err != nil {
			return fmt.Errorf("lock the first task on offer: %w", err)
		}
		change = batch.Begin(row.Task())
		return change.Claim(seconds)
	})
	if err != nil {
		return task.Task{}, err
	}
	return change.Task, nil
}

//nolint:wrapcheck // The caller names the step.
func (s Service) lockFirst(
	ctx context.Context, tx *store.Queries, agent task.Actor, best *candidate,
) (store.TasksTask, error) {
	if best.pool == "" && best.priority == 0 {
		return tx.LockNormalByName(ctx, store.LockNormalByNameParams{AgentID: agent.ID, Now: s.Now()})
	}
	if best.pool == "" {
		return tx.LockByNameWithPriority(ctx, store.LockByNameWithPriorityParams{
			AgentID:  agent.ID,
			Priority: best.priority,
			Now:      s.Now(),
		})
	}
	return tx.LockOldestInPool(ctx, store.LockOldestInPoolParams{
		WorkspaceID: agent.WorkspaceID,
		Pool:        best.pool,
		Priority:    best.priority,
		AcceptsFrom: agent.AcceptsFrom,
		AgentID:     agent.ID,
		Now:         s.Now(),
	})
}
