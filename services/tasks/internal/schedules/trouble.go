package schedules

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/wake"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// This file follows the tasks that schedules have sent, and tells the sender of a schedule that is failing.

const (
	watchInterval = time.Second
	watchBatch    = 500
	// quietTime is the least time between two warnings, for a schedule that keeps failing and recovering.
	quietTime   = 24 * time.Hour
	seenStalled = "stalled"
)

// WatchRuns has the schedules take note of their tasks that have closed or stalled. No step of a task waits for this.
func (s *Server) WatchRuns(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reserveTime)
	defer cancel()
	runs, err := s.Store.ListRunsWithNews(ctx, watchBatch)
	if err != nil {
		return fmt.Errorf("list the runs that have ended: %w", err)
	}
	for _, run := range runs {
		batch := s.Batch(task.Relay)
		err := batch.InTx(ctx, func() error { return s.follow(ctx, batch, run) })
		if err != nil && !fault.Is(err, "not_found") {
			return fmt.Errorf("follow a run of schedule %s: %w", run.ScheduleID, err)
		}
	}
	return nil
}

func (s *Server) follow(ctx context.Context, batch *commit.Batch, run store.ListRunsWithNewsRow) error {
	row, err := lock(ctx, batch, run.ScheduleID)
	if err != nil {
		return err
	}
	mark := store.MarkRunSeenParams{Position: run.Position, SeenBefore: run.Seen}
	if run.TaskStatus == task.Open {
		mark.Seen = new(seenStalled)
	}
	marked, err := batch.MarkRunSeen(ctx, mark)
	if err != nil {
		return fmt.Errorf("mark the run: %w", err)
	}
	// Another replica may have come first. A schedule that has stopped keeps its reason for that.
	if marked == 0 || row.Status == stopped {
		return nil
	}

	if run.TaskStatus == task.Done {
		markWell(&row)
	}
	problem := problemOf(run)
	if problem != "" {
		if err := s.markFailing(ctx, batch, &row, problem); err != nil {
			return err
		}
	}
	return batch.PutSchedule(ctx, row)
}

// problemOf is empty for a task that is done, or that a person has cancelled or deleted.
func problemOf(run store.ListRunsWithNewsRow) string {
	switch {
	case run.TaskStatus == task.Open:
		return "Its task has stalled."
	case run.TaskStatus == task.Failed && run.FailCode != task.StepCancel.FailCode:
		return "Its task has failed, with the code " + run.FailCode + "."
	default:
		return ""
	}
}

// markWell ends a schedule's trouble.
func markWell(row *store.TasksSchedule) {
	row.Problem = ""
	row.Told = false
}

// markFailing gives a locked schedule its problem, and tells its sender unless she knows.
func (s *Server) markFailing(ctx context.Context, batch *commit.Batch, row *store.TasksSchedule, problem string) error {
	row.Problem = problem
	now := s.Now()
	wasJustTold := row.ToldAt != nil && now.Sub(*row.ToldAt) < quietTime
	if row.Told || wasJustTold {
		return nil
	}
	row.Told = true
	row.ToldAt = &now
	if strings.HasPrefix(problem, refusedProblem) {
		// A refusal is worded for an agent. The gateway rewords it for the schedule's page.
		problem = "Its task was refused."
	}
	news := "is failing. " + problem + " Its page says why. You are not told again until it has recovered."
	return s.tell(ctx, batch, *row, news)
}

// tell puts a message into the sender's inbox, which also notifies her. news reads on from the schedule's name.
// A full plan does not hold it back, since that may be the news.
func (s *Server) tell(ctx context.Context, batch *commit.Batch, row store.TasksSchedule, news string) error {
	message := task.Message{
		ID:   ids.New(),
		From: task.Party{WorkspaceID: row.WorkspaceID, ID: row.ID, Name: wake.SchedulePrefix + row.Name},
		To: task.Party{
			Kind:        task.KindPerson,
			WorkspaceID: row.WorkspaceID,
			ID:          row.MemberID,
			Name:        task.PersonPrefix + row.MemberName,
		},
		Body:      `Your schedule "` + row.Name + `" ` + news,
		CreatedAt: s.Now(),
	}
	terms := commit.Send{Woken: directory.PersonEntry(row.WorkspaceID, row.MemberID)}
	if err := batch.InsertMessage(ctx, message, terms); err != nil {
		return fmt.Errorf("tell the sender: %w", err)
	}
	return nil
}
