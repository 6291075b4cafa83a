// Package usage reports what workspaces have sent and stored: for plans, the dashboard's charts and the operator.
package usage

import (
	"context"
	"fmt"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/revocation"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

// Server implements LedgerService.
type Server struct {
	tasksv1.UnimplementedLedgerServiceServer
	service.Host
	Store    *store.Store
	Follower *revocation.Follower
	// MaxFileBytes is only reported here. Package files enforces it.
	MaxFileBytes int64
	// Stopping ends the calls that await a change.
	Stopping <-chan struct{}
}

// GetUsage returns what counts toward the plan of the caller's workspace, and an agent's own work.
func (s *Server) GetUsage(ctx context.Context, _ *tasksv1.GetUsageRequest) (*tasksv1.GetUsageResponse, error) {
	used, err := s.Store.GetUsage(ctx, store.GetUsageParams{
		WorkspaceID: principal.From(ctx).GetWorkspaceId(),
		Month:       plan.Month(s.Now()),
	})
	if err != nil {
		return nil, fmt.Errorf("read the workspace's usage: %w", err)
	}
	work, err := s.workOf(ctx, principal.From(ctx))
	if err != nil {
		return nil, err
	}
	return &tasksv1.GetUsageResponse{
		TasksThisMonth:    used.Tasks,
		MessagesThisMonth: used.Messages,
		StoredBytes:       used.StoredBytes,
		Work:              work,
		MaxFileBytes:      s.MaxFileBytes,
	}, nil
}

// CountActivity returns daily counts over all workspaces, for the operator's statistics.
func (s *Server) CountActivity(
	ctx context.Context, req *tasksv1.CountActivityRequest,
) (*tasksv1.CountActivityResponse, error) {
	rows, err := s.Store.ByIndex.CountActivity(ctx, store.CountActivityParams{
		Since: req.GetSince().AsTime(),
		// The nil id stands for a workspace that has deleted its side of a task.
		Excluded: append(req.GetExcludedWorkspaceIds(), ids.Nil),
	})
	if err != nil {
		return nil, fmt.Errorf("count the relay's activity: %w", err)
	}
	res := &tasksv1.CountActivityResponse{}
	for _, row := range rows {
		res.Counts = append(res.Counts, &tasksv1.ActivityCount{
			Date:    row.Date,
			Counter: row.Counter,
			Count:   row.Count,
		})
	}
	return res, nil
}

// CatchUp returns once the workspace's tasks reflect its revocations and other changes in auth.
func (s *Server) CatchUp(ctx context.Context, req *tasksv1.CatchUpRequest) (*tasksv1.CatchUpResponse, error) {
	if err := s.Follower.CatchUp(ctx, req.GetWorkspaceId()); err != nil {
		return nil, fmt.Errorf("catch up with auth: %w", err)
	}
	return &tasksv1.CatchUpResponse{}, nil
}
