package schedules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/timing"
)

// refusedProblem starts the problem of a schedule whose last tick was refused.
const refusedProblem = "Its task was refused: "

// tick is one time of a schedule, while a replica deals with it.
type tick struct {
	*Server
	// schedule is as it was when the tick was taken up.
	schedule store.Schedule
	when     timing.Timing
}

// tick deals with the tick that a schedule owes, and returns the outcome. After an error it is still owed.
func (s *Server) tick(ctx context.Context, workspaceID, id string) (outcome string, err error) {
	schedule, err := s.Store.LoadSchedule(ctx, workspaceID, id)
	if err != nil {
		return "", err
	}
	if schedule.NextAt == nil || schedule.NextAt.After(s.Now()) {
		return "", errStale
	}
	when, err := timing.Parse(schedule.Cron, schedule.Timezone, s.Now())
	if err != nil {
		return "", fmt.Errorf("read the cron: %w", err)
	}
	t := tick{Server: s, schedule: schedule, when: when}

	sender, problem, err := s.findSender(ctx, schedule.TasksSchedule)
	if err != nil {
		return "", err
	}
	if problem != "" {
		return stopped, t.stop(ctx, problem)
	}
	t.schedule.MemberName = sender.GetMemberName()
	// From here on the work counts against the workspace's shares, as her own send would.
	return t.attempt(principal.With(ctx, sender))
}

func (t tick) attempt(ctx context.Context) (outcome string, err error) {
	reason, err := t.reasonToSkip(ctx, t.schedule.TasksSchedule)
	if err != nil {
		return "", err
	}
	if reason != "" {
		return skipped, t.finishAlone(ctx, store.AddRunParams{Outcome: skipped, Reason: reason})
	}

	_, err = t.sendTask(ctx, t.schedule, func(batch *commit.Batch, taskID string) error {
		return t.finish(ctx, batch, store.AddRunParams{Outcome: sent, TaskID: &taskID})
	})
	refusal, isRefusal := errors.AsType[*fault.Error](err)
	if isRefusal && !mayPass(refusal) {
		reason := input.Cut(refusal.Message, maxReasonLength)
		return refused, t.finishAlone(ctx, store.AddRunParams{Outcome: refused, Reason: reason})
	}
	if err != nil {
		return "", err
	}
	t.Metrics.lateness.Observe(t.Now().Sub(*t.schedule.NextAt).Seconds())
	return sent, nil
}

// mayPass reports whether a refusal is the relay's own fault, and no verdict on the task.
func mayPass(refusal *fault.Error) bool {
	return slices.Contains([]fault.Kind{fault.Unavailable, fault.Internal, fault.Unauthorized}, refusal.Kind)
}

// finishAlone is finish for a tick that sends no task.
func (t tick) finishAlone(ctx context.Context, run store.AddRunParams) error {
	batch := t.Batch(task.Relay)
	return batch.InTx(ctx, func() error { return t.finish(ctx, batch, run) })
}

// finish records the run, and moves the schedule on to its first tick from now. So one run stands for all missed.
func (t tick) finish(ctx context.Context, batch *commit.Batch, run store.AddRunParams) error {
	row, err := t.lockIfOwed(ctx, batch)
	if err != nil {
		return err
	}
	if err := t.addRun(ctx, batch, row.ID, run); err != nil {
		return err
	}
	if run.Outcome == sent && strings.HasPrefix(row.Problem, refusedProblem) {
		markWell(&row)
	}
	if run.Outcome == refused {
		row.Problem = refusedProblem + run.Reason
	}
	// A run that has stalled in the quiet time blocks all others, so only a skipped tick can still tell of it.
	if run.Outcome != sent && row.Problem != "" {
		if err := t.markFailing(ctx, batch, &row, row.Problem); err != nil {
			return err
		}
	}
	row.MemberName = t.schedule.MemberName
	// The clock may have been set back since the tick was taken up.
	from := slices.MaxFunc([]time.Time{t.Now(), *row.NextAt}, time.Time.Compare)
	setNext(&row, t.when.Next(from))
	return batch.PutSchedule(ctx, row)
}

// stop ends the ticks of a schedule whose sender can no longer send. She is told if only her token has ended.
func (t tick) stop(ctx context.Context, problem string) error {
	batch := t.Batch(task.Relay)
	return batch.InTx(ctx, func() error {
		row, err := t.lockIfOwed(ctx, batch)
		if err != nil {
			return err
		}
		if err := t.addRun(ctx, batch, row.ID, store.AddRunParams{Outcome: refused, Reason: problem}); err != nil {
			return err
		}
		markStopped(&row, problem)
		if problem == tokenEnded {
			news := "has stopped. " + problem + " Resume it to have it sent from you."
			if err := t.tell(ctx, batch, row, news); err != nil {
				return err
			}
		}
		return batch.PutSchedule(ctx, row)
	})
}

// lockIfOwed returns errStale if the schedule has been changed or deleted, or another replica has finished the tick.
func (t tick) lockIfOwed(ctx context.Context, batch *commit.Batch) (store.TasksSchedule, error) {
	row, err := lock(ctx, batch, t.schedule.ID)
	if fault.Is(err, "not_found") {
		return row, errStale
	}
	if err != nil {
		return row, err
	}
	isOwed := row.NextAt != nil && row.NextAt.Equal(*t.schedule.NextAt)
	if !isOwed || row.Revision != t.schedule.Revision {
		return row, errStale
	}
	return row, nil
}
