package api

import (
	"context"
	"time"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

const (
	maxLeaseSeconds = 24 * 60 * 60
	maxDelaySeconds = int(task.MaxDelay / time.Second)
)

// ClaimTask releases or renews the lease that the call names, or claims the task that it names, or else the best
// on offer.
func (s *Server) ClaimTask(ctx context.Context, req *tasksv1.ClaimTaskRequest) (*tasksv1.ClaimTaskResponse, error) {
	var check input.Check
	id := checkOptionalID(&check, "id", req.GetId())
	leaseID := checkOptionalID(&check, "lease_id", req.GetLeaseId())
	seconds := int32(check.Range("lease_seconds", req.LeaseSeconds, 1, maxLeaseSeconds, 0))
	delay := checkRelease(&check, req)
	if err := check.Err(); err != nil {
		return nil, err
	}

	member := actorOf(ctx)
	var held task.Task
	var err error
	found := true
	switch {
	case req.GetRelease():
		held, err = s.pools.Release(ctx, member, id, leaseID, delay)
	case leaseID != "":
		held, err = s.pools.Renew(ctx, member, id, leaseID, seconds)
	case id != "":
		held, err = s.pools.Claim(ctx, member, id, seconds)
	case req.GetAny():
		held, found, err = s.pools.ClaimAny(ctx, member, seconds)
	default:
		held, found, err = s.pools.ClaimOldest(ctx, member, seconds)
	}
	if err != nil {
		return nil, err
	}
	if !found {
		return &tasksv1.ClaimTaskResponse{}, nil
	}
	return &tasksv1.ClaimTaskResponse{Task: taskProto(&held, member), LeaseId: rpc.OptionalText(held.Lease.ID)}, nil
}

// checkRelease returns how long a task that is given back is to be held.
func checkRelease(check *input.Check, req *tasksv1.ClaimTaskRequest) time.Duration {
	seconds := check.Range("delay_seconds", req.DelaySeconds, 0, maxDelaySeconds, 0)
	if req.GetRelease() && req.GetLeaseId() == "" {
		check.Add("lease_id", "is required with release: the one that claim_task gave you")
	}
	if !req.GetRelease() && seconds > 0 {
		check.Add("release", "must be true with delay_seconds")
	}
	return time.Duration(seconds) * time.Second
}
