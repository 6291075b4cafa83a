// Package schedules implements ScheduleService, and sends each schedule's task when its time comes.
//
// A tick is an ordinary send by the schedule's sender. Its task commits together with the schedule's next time, and
// only if the schedule still owes that tick. So no crash and no second replica can lose a tick or double it.
package schedules

import (
	"context"
	"fmt"
	"time"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/api"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/timing"
)

// The statuses of a schedule.
const (
	active  = "active"
	paused  = "paused"
	stopped = "stopped"
)

// What a tick does while the last run is open.
const (
	skipOverlap  = "skip"
	allowOverlap = "allow"
)

// Server is safe for concurrent use, and can run in any number of replicas at once.
type Server struct {
	tasksv1.UnimplementedScheduleServiceServer
	*commit.Writer
	// Tasks checks a schedule's task as it does any other.
	Tasks   *api.Server
	Send    send.Service
	Metrics Metrics
}

// ListSchedules returns all of the workspace's schedules, each with its last run.
func (s *Server) ListSchedules(
	ctx context.Context, _ *tasksv1.ListSchedulesRequest,
) (*tasksv1.ListSchedulesResponse, error) {
	rows, err := s.Store.ListSchedules(ctx, principal.From(ctx).GetWorkspaceId())
	if err != nil {
		return nil, fmt.Errorf("list the schedules: %w", err)
	}
	runs, err := s.latestRuns(ctx, 1, rows...)
	if err != nil {
		return nil, err
	}

	res := &tasksv1.ListSchedulesResponse{}
	for _, row := range s.withPresentSenders(ctx, rows...) {
		res.Schedules = append(res.Schedules, s.scheduleProto(row, runs[row.ID]))
	}
	return res, nil
}

// GetSchedule returns a schedule with its task and its last runs.
func (s *Server) GetSchedule(
	ctx context.Context, req *tasksv1.GetScheduleRequest,
) (*tasksv1.GetScheduleResponse, error) {
	schedule, err := s.load(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	runs, err := s.latestRuns(ctx, keptRuns, schedule.TasksSchedule)
	if err != nil {
		return nil, err
	}
	schedule.TasksSchedule = s.withPresentSenders(ctx, schedule.TasksSchedule)[0]
	ownRuns := runs[schedule.ID]
	return &tasksv1.GetScheduleResponse{Schedule: s.wholeProto(schedule, ownRuns), Runs: ownRuns}, nil
}

// DeleteSchedule deletes a schedule with its runs, and frees the files that nothing else has attached.
func (s *Server) DeleteSchedule(
	ctx context.Context, req *tasksv1.DeleteScheduleRequest,
) (*tasksv1.DeleteScheduleResponse, error) {
	id, isID := ids.Parse(req.GetId())
	if !isID {
		return nil, fault.Missing("schedule")
	}
	workspaceID := principal.From(ctx).GetWorkspaceId()
	err := s.Store.InTx(ctx, func(tx *store.Queries) error {
		name, err := tx.DeleteSchedule(ctx, store.DeleteScheduleParams{WorkspaceID: workspaceID, ID: id})
		if err != nil {
			return fmt.Errorf("delete schedule %s: %w", id, postgres.OrMissing(err, "schedule"))
		}
		return tx.Record(ctx, audit.New(ctx, s.Now(), audit.ScheduleDeleted, audit.Target{ID: id, Name: name}, nil))
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.DeleteScheduleResponse{}, nil
}

// PreviewSchedule says what a cron means.
func (s *Server) PreviewSchedule(
	_ context.Context, req *tasksv1.PreviewScheduleRequest,
) (*tasksv1.PreviewScheduleResponse, error) {
	now := s.Now()
	when, err := timing.Parse(req.GetCron(), req.GetTimezone(), now)
	if err != nil {
		return nil, fmt.Errorf("read the cron: %w", err)
	}
	return &tasksv1.PreviewScheduleResponse{Timing: timingProto(when, when.Next(now), now)}, nil
}

// load returns a schedule of the caller's workspace, or the not_found refusal.
func (s *Server) load(ctx context.Context, idText string) (store.Schedule, error) {
	id, isID := ids.Parse(idText)
	if !isID {
		return store.Schedule{}, fault.Missing("schedule")
	}
	return s.Store.LoadSchedule(ctx, principal.From(ctx).GetWorkspaceId(), id)
}

// lock returns a schedule as it is now, and keeps it so until the batch ends.
func lock(ctx context.Context, batch *commit.Batch, id string) (store.TasksSchedule, error) {
	row, err := batch.LockSchedule(ctx, id)
	if err != nil {
		return store.TasksSchedule{}, fmt.Errorf("lock schedule %s: %w", id, postgres.OrMissing(err, "schedule"))
	}
	return row, nil
}

// setNext sets the tick that a schedule owes next. The zero time means none.
func setNext(row *store.TasksSchedule, tick time.Time) {
	row.NextAt = store.OrNull(tick)
	row.DueAt = row.NextAt
}
