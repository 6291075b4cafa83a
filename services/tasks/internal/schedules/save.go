package schedules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/timing"
)

const (
	maxSchedules  = 100
	maxNameLength = 64
)

var (
	errTooMany = fault.Conflict.New("too_many_schedules",
		"A workspace can have %d schedules. Delete one first.", maxSchedules)
	errNameTaken = fault.Conflict.New("name_taken", "Your workspace has a schedule of that name already.").
			About("name", "is that of another schedule")
	// errStale means that a schedule has moved on since it was read.
	errStale = errors.New("the schedule has changed meanwhile")
)

// CreateSchedule adds a schedule whose sender is the caller.
func (s *Server) CreateSchedule(
	ctx context.Context, req *tasksv1.CreateScheduleRequest,
) (*tasksv1.CreateScheduleResponse, error) {
	blank := store.TasksSchedule{
		ID:          ids.New(),
		WorkspaceID: principal.From(ctx).GetWorkspaceId(),
		CreatedAt:   s.Now(),
	}
	saved, err := s.save(ctx, store.Schedule{TasksSchedule: blank}, &tasksv1.UpdateScheduleRequest{
		Name:     new(req.GetName()),
		Cron:     new(req.GetCron()),
		Timezone: new(req.GetTimezone()),
		Overlap:  new(req.GetOverlap()),
		Task:     req.GetTask(),
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.CreateScheduleResponse{Schedule: s.wholeProto(saved, nil)}, nil
}

// UpdateSchedule changes what is given, and makes the caller the sender. So nobody can put words into another's mouth.
func (s *Server) UpdateSchedule(
	ctx context.Context, req *tasksv1.UpdateScheduleRequest,
) (*tasksv1.UpdateScheduleResponse, error) {
	for {
		old, err := s.load(ctx, req.GetId())
		if err != nil {
			return nil, err
		}
		runs, err := s.latestRuns(ctx, 1, old.TasksSchedule)
		if err != nil {
			return nil, err
		}
		saved, err := s.save(ctx, old, req)
		if errors.Is(err, errStale) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return &tasksv1.UpdateScheduleResponse{Schedule: s.wholeProto(saved, runs[old.ID])}, nil
	}
}

// save checks and stores a change. For a new schedule, old has the revision 0.
func (s *Server) save(
	ctx context.Context, old store.Schedule, req *tasksv1.UpdateScheduleRequest,
) (store.Schedule, error) {
	caller := principal.From(ctx)
	edited, when, err := applyEdit(old, req, s.Now())
	if err != nil {
		return store.Schedule{}, err
	}
	setSender(&edited.TasksSchedule, caller)
	// A schedule whose task is refused must still take a pause.
	hasNewTask := req.GetTask() != nil
	if hasNewTask || edited.Status == active {
		if err := s.checkTask(ctx, &edited); err != nil {
			return store.Schedule{}, err
		}
	}
	action, details := describe(old, edited)
	if action == audit.ScheduleUpdated && len(details) == 0 {
		return old, nil
	}

	batch := s.Batch(actor.Of(caller))
	err = batch.InTx(ctx, func() error {
		if err := reserveRoom(ctx, batch, edited.TasksSchedule); err != nil {
			return err
		}
		if err := s.storeEdit(ctx, batch, &edited.TasksSchedule, when); err != nil {
			return err
		}
		if hasNewTask {
			if err := storeTask(ctx, batch, edited); err != nil {
				return err
			}
		}
		target := audit.Target{ID: edited.ID, Name: edited.Name}
		return batch.Record(ctx, audit.New(ctx, edited.UpdatedAt, action, target, details))
	})
	return edited, err
}

// applyEdit returns a schedule with the inputs that were given, and its timing.
func applyEdit(
	schedule store.Schedule, req *tasksv1.UpdateScheduleRequest, now time.Time,
) (store.Schedule, timing.Timing, error) {
	var check input.Check
	if req.Name != nil {
		schedule.Name = checkName(&check, req.GetName())
	}
	if req.Cron != nil {
		schedule.Cron = req.GetCron()
	}
	if req.Timezone != nil {
		schedule.Timezone = req.GetTimezone()
	}
	when := timing.Check(&check, schedule.Cron, schedule.Timezone, now)
	schedule.Cron = when.Cron
	schedule.Timezone = when.Timezone
	if req.Overlap != nil {
		overlap := check.OneOf("overlap", req.GetOverlap(), "", skipOverlap, allowOverlap)
		schedule.Overlap = cmp.Or(overlap, skipOverlap)
	}

	schedule.Task = cmp.Or(req.GetTask(), schedule.Task)
	if schedule.Task == nil {
		check.Add("task", "is required")
	}
	checkRepeatable(&check, schedule.Task)

	// A schedule that has stopped now has a sender again.
	staysPaused := req.Paused == nil && schedule.Status == paused
	schedule.Status = active
	if req.GetPaused() || staysPaused {
		schedule.Status = paused
	}
	return schedule, when, check.Err()
}

// checkName returns a name on one line, with single spaces.
func checkName(check *input.Check, text string) string {
	name := check.Text("name", strings.Join(strings.Fields(text), " "), maxNameLength)
	isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if strings.ContainsFunc(name, isControl) {
		check.Add("name", "must not hold control characters")
	}
	return name
}

// describe says what a change is, for the audit log.
func describe(old, edited store.Schedule) (audit.Action, audit.Details) {
	details := audit.Details{}
	note := func(field, before, after string) {
		if before != after {
			details[field] = after
		}
	}
	note("cron", old.Cron, edited.Cron)
	note("timezone", old.Timezone, edited.Timezone)
	note("overlap", old.Overlap, edited.Overlap)
	note("to", old.Recipient, edited.Recipient)
	if old.Revision == 0 {
		return audit.ScheduleCreated, details
	}

	note("name", old.Name, edited.Name)
	details.NoteChanged("task", !proto.Equal(old.Task, edited.Task))
	hasOtherToken := tokenOf(old.TasksSchedule) != tokenOf(edited.TasksSchedule)
	details.NoteChanged("sender", old.MemberID != edited.MemberID || hasOtherToken)
	switch edited.Status {
	case old.Status:
		return audit.ScheduleUpdated, details
	case paused:
		return audit.SchedulePaused, details
	default:
		return audit.ScheduleResumed, details
	}
}

// reserveRoom refuses a name that is taken, and one schedule too many. It keeps the workspace's other saves waiting.
func reserveRoom(ctx context.Context, batch *commit.Batch, row store.TasksSchedule) error {
	if err := batch.LockSchedules(ctx, row.WorkspaceID); err != nil {
		return fmt.Errorf("wait for other saves: %w", err)
	}
	others, err := batch.CountOtherSchedules(ctx, store.CountOtherSchedulesParams{
		WorkspaceID: row.WorkspaceID,
		ID:          row.ID,
		Name:        row.Name,
	})
	switch {
	case err != nil:
		return fmt.Errorf("count the schedules: %w", err)
	case others.Namesakes > 0:
		return errNameTaken
	case others.Total >= maxSchedules:
		return errTooMany
	}
	return nil
}

// storeEdit completes an edited row with its next tick, and stores it. A change gives a failing schedule a new start.
func (s *Server) storeEdit(
	ctx context.Context, batch *commit.Batch, edited *store.TasksSchedule, when timing.Timing,
) error {
	var present store.TasksSchedule
	if edited.Revision > 0 {
		var err error
		present, err = lock(ctx, batch, edited.ID)
		if err != nil {
			return err
		}
	}
	if present.Revision != edited.Revision {
		return errStale
	}

	now := s.Now()
	keepsTiming := present.Cron == edited.Cron && present.Timezone == edited.Timezone
	switch {
	case edited.Status == paused:
		setNext(edited, time.Time{})
	case present.NextAt != nil && keepsTiming:
		// A tick that is owed stays owed.
		setNext(edited, *present.NextAt)
	default:
		setNext(edited, when.Next(now))
	}
	markWell(edited)
	edited.ToldAt = nil
	edited.Revision++
	edited.UpdatedAt = now
	return batch.PutSchedule(ctx, *edited)
}

func storeTask(ctx context.Context, batch *commit.Batch, schedule store.Schedule) error {
	if err := batch.LockFiles(ctx, schedule.Files); err != nil {
		return inTask(err)
	}
	return batch.PutScheduledTask(ctx, schedule)
}
