package schedules

import (
	"context"
	"fmt"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/tasks/internal/api"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
)

const (
	keptRuns = 50
	// maxOpenRuns keeps a schedule whose recipient is away from piling up tasks without end.
	maxOpenRuns     = 100
	maxReasonLength = 500
)

// The outcomes of a run.
const (
	sent    = "sent"
	skipped = "skipped"
	refused = "refused"
)

var errTooManyOpen = fault.Conflict.New("too_many_open_runs", "%d of its runs are still open.", maxOpenRuns)

// RunSchedule sends a schedule's task at once. It is from the caller, who must not borrow the sender's rights.
func (s *Server) RunSchedule(
	ctx context.Context, req *tasksv1.RunScheduleRequest,
) (*tasksv1.RunScheduleResponse, error) {
	schedule, err := s.load(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	created, err := s.sendTask(ctx, schedule, func(batch *commit.Batch, taskID string) error {
		return s.addManualRun(ctx, batch, schedule.ID, taskID)
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.RunScheduleResponse{Task: api.ShowTask(ctx, &created)}, nil
}

func (s *Server) addManualRun(ctx context.Context, batch *commit.Batch, scheduleID, taskID string) error {
	row, err := lock(ctx, batch, scheduleID)
	if err != nil {
		return err
	}
	open, err := batch.CountOpenRuns(ctx, scheduleID)
	if err != nil {
		return fmt.Errorf("count the open runs: %w", err)
	}
	if open.Total >= maxOpenRuns {
		return errTooManyOpen
	}
	run := store.AddRunParams{Outcome: sent, TaskID: &taskID, Manual: true}
	if err := s.addRun(ctx, batch, scheduleID, run); err != nil {
		return err
	}
	target := audit.Target{ID: row.ID, Name: row.Name}
	return batch.Record(ctx, audit.New(ctx, s.Now(), audit.ScheduleRun, target, audit.Details{"task_id": taskID}))
}

// addRun adds to the history of a schedule that the batch has locked.
func (s *Server) addRun(ctx context.Context, batch *commit.Batch, scheduleID string, run store.AddRunParams) error {
	run.ScheduleID = scheduleID
	run.At = s.Now()
	if err := batch.AddRun(ctx, run); err != nil {
		return fmt.Errorf("record the run: %w", err)
	}
	if err := batch.DeleteOldRuns(ctx, store.DeleteOldRunsParams{ScheduleID: scheduleID, Kept: keptRuns}); err != nil {
		return fmt.Errorf("delete old runs: %w", err)
	}
	return nil
}

// reasonToSkip is empty if a tick is to send its task.
func (s *Server) reasonToSkip(ctx context.Context, row store.TasksSchedule) (string, error) {
	open, err := s.Store.CountOpenRuns(ctx, row.ID)
	switch {
	case err != nil:
		return "", fmt.Errorf("count the open runs: %w", err)
	case open.HasLast && row.Overlap == skipOverlap:
		return "The run before was still open.", nil
	case open.Total >= maxOpenRuns:
		return errTooManyOpen.Message, nil
	}
	return "", nil
}
