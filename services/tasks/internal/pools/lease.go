package pools

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// Renew starts a lease afresh. taskID may be empty, and seconds 0 keeps the lease's length.
func (s Service) Renew(
	ctx context.Context, holder task.Actor, taskID, leaseID string, seconds int32,
) (task.Task, error) {
	found, err := s.loadLeased(ctx, holder, taskID, leaseID)
	if err != nil {
		return task.Task{}, err
	}
	return s.Apply(ctx, holder, found, func(change *task.Change) error { return change.Renew(leaseID, seconds) })
}

// Release ends a lease, and holds its task back for the delay. taskID may be empty.
func (s Service) Release(
	ctx context.Context, holder task.Actor, taskID, leaseID string, delay time.Duration,
) (task.Task, error) {
	found, err := s.loadLeased(ctx, holder, taskID, leaseID)
	if err != nil {
		return task.Task{}, err
	}
	return s.Apply(ctx, holder, found, func(change *task.Change) error { return change.Release(leaseID, delay) })
}

// loadLeased returns the task that a call names, or else the one that has its lease.
func (s Service) loadLeased(ctx context.Context, holder task.Actor, taskID, leaseID string) (task.Task, error) {
	if taskID == "" {
		leasedID, err := s.Store.FindLease(ctx, leaseID)
		if postgres.NoRows(err) {
			return task.Task{}, task.ErrLeaseLost
		}
		if err != nil {
			return task.Task{}, fmt.Errorf("find the task of a lease: %w", err)
		}
		taskID = leasedID
	}
	return s.Store.Shared.LoadReadableTask(ctx, holder, taskID)
}
