package schedules

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/api"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/timing"
)

// shownTicks is how many of its next times a schedule shows.
const shownTicks = 5

// latestRuns returns up to count runs of each of the schedules, by its id and newest first.
func (s *Server) latestRuns(
	ctx context.Context, count int32, rows ...store.TasksSchedule,
) (map[string][]*tasksv1.ScheduleRun, error) {
	runs, err := s.Store.ListRuns(ctx, store.ListRunsParams{
		WorkspaceID: principal.From(ctx).GetWorkspaceId(),
		ScheduleIds: rpc.Map(rows, func(row store.TasksSchedule) string { return row.ID }),
		MaxRows:     count,
	})
	if err != nil {
		return nil, fmt.Errorf("list the runs of schedules: %w", err)
	}
	bySchedule := map[string][]*tasksv1.ScheduleRun{}
	for _, run := range runs {
		bySchedule[run.ScheduleID] = append(bySchedule[run.ScheduleID], runProto(run))
	}
	return bySchedule, nil
}

func runProto(run store.ListRunsRow) *tasksv1.ScheduleRun {
	shown := &tasksv1.ScheduleRun{
		At:      timestamppb.New(run.At),
		Outcome: run.Outcome,
		Ticks:   run.Ticks,
		Manual:  run.Manual,
		Reason:  run.Reason,
	}
	if run.TaskID != nil {
		shown.TaskId = *run.TaskID
		shown.TaskStatus = *run.TaskStatus
	}
	return shown
}

// wholeProto shows a schedule with its task.
func (s *Server) wholeProto(schedule store.Schedule, runs []*tasksv1.ScheduleRun) *tasksv1.Schedule {
	shown := s.scheduleProto(schedule.TasksSchedule, runs)
	shown.Task = schedule.Task
	shown.Files = api.ShowFiles(schedule.Files)
	return shown
}

func (s *Server) scheduleProto(row store.TasksSchedule, runs []*tasksv1.ScheduleRun) *tasksv1.Schedule {
	shown := &tasksv1.Schedule{
		Id:        row.ID,
		Name:      row.Name,
		Timing:    &tasksv1.Timing{Cron: row.Cron, Timezone: row.Timezone},
		Overlap:   row.Overlap,
		Status:    row.Status,
		Problem:   row.Problem,
		Sender:    task.PersonPrefix + row.MemberName,
		MemberId:  row.MemberID,
		TokenName: row.TokenName,
		To:        row.Recipient,
		Title:     row.Title,
		CreatedAt: timestamppb.New(row.CreatedAt),
		UpdatedAt: timestamppb.New(row.UpdatedAt),
	}
	if len(runs) > 0 {
		shown.LastRun = runs[0]
	}

	// A zone that this replica does not know must not hide the schedule from those who could correct it.
	now := s.Now()
	when, err := timing.Parse(row.Cron, row.Timezone, now)
	if err != nil {
		return shown
	}
	var owed time.Time
	if row.NextAt != nil {
		owed = *row.NextAt
	}
	shown.Timing = timingProto(when, owed, now)
	return shown
}

// timingProto lists the ticks from first, which may be overdue, or the zero time for none.
func timingProto(when timing.Timing, first, now time.Time) *tasksv1.Timing {
	shown := &tasksv1.Timing{Cron: when.Cron, Timezone: when.Timezone, InWords: when.InWords()}
	for tick := first; !tick.IsZero() && len(shown.GetNext()) < shownTicks; {
		shown.Next = append(shown.Next, &tasksv1.Tick{At: timestamppb.New(tick), InWords: when.TickInWords(tick)})
		if tick.Before(now) {
			// One run catches up for all that were missed.
			tick = now
		}
		tick = when.Next(tick)
	}
	return shown
}
