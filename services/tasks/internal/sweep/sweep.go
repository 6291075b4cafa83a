// Package sweep acts on deadlines, leases, offers and reminders as they fall due.
package sweep

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/idle"
	"github.com/replyslip-go/replyslip/services/tasks/internal/pools"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const (
	batchSize = 200
	workers   = 8
	interval  = 250 * time.Millisecond
	// reserveTime is how long other replicas leave a due task to the one that took it.
	reserveTime = 10 * time.Second
)

// Sweeper can run in any number of replicas at once.
type Sweeper struct {
	*commit.Writer
}

// Run sweeps until ctx ends. Of a run of failures it logs only the first.
func (s Sweeper) Run(ctx context.Context, gate *idle.Gate) {
	failing := false
	for ctx.Err() == nil {
		swept, err := s.Once(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.Warn("cannot act on due tasks; trying on", "error", err)
		}
		failing = err != nil
		if swept < batchSize {
			_ = gate.Pause(ctx, interval) // The loop sees that ctx has ended.
		}
	}
}

// Once takes one batch of due tasks, acts on them, and returns how many it took.
func (s Sweeper) Once(ctx context.Context) (swept int, err error) {
	ctx, cancel := context.WithTimeout(ctx, reserveTime)
	defer cancel()
	now := s.Now()
	taskIDs, err := s.Store.ReserveDueTasks(ctx, store.ReserveDueTasksParams{
		Now:           now,
		ReservedUntil: now.Add(reserveTime),
		MaxRows:       batchSize,
	})
	if err != nil {
		return 0, fmt.Errorf("reserve due tasks: %w", err)
	}
	dueTasks, err := s.Store.LoadTasks(ctx, taskIDs, 0)
	if err != nil {
		return 0, err
	}

	var running errgroup.Group
	running.SetLimit(workers)
	for _, due := range dueTasks {
		running.Go(func() error { return s.tick(ctx, due) })
	}
	return len(taskIDs), running.Wait()
}

// tick does what is due for one task.
func (s Sweeper) tick(ctx context.Context, due task.Task) error {
	members, err := s.membersFor(ctx, &due)
	if err != nil {
		return err
	}
	_, err = s.Apply(ctx, task.Relay, due, func(change *task.Change) error {
		change.Tick(members)
		return nil
	})
	return err
}

// membersFor returns the ids of those that a task could be offered to. A pool may have lost all its members,
// or all those that accepted the sender.
func (s Sweeper) membersFor(ctx context.Context, due *task.Task) ([]string, error) {
	pool := pools.Service{Writer: s.Writer}
	if due.OpenToAnyone() {
		people, err := pool.People(ctx, due.Sender)
		return pools.IDs(people), err
	}
	if !due.SentToPool() {
		return nil, nil
	}
	members, err := pool.Members(ctx, due.Recipient.WorkspaceID, due.Pool.Name, due.PoolSender())
	if fault.Is(err, "agent_not_found") || fault.Is(err, "not_accepted") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return pools.IDs(members), nil
}
