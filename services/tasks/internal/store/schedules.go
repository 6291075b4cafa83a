package store

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// SenderBarred is the problem of a schedule whose sender can no longer send.
const SenderBarred = "Its sender has left the workspace, or has become a viewer."

// Schedule is a schedule with its task.
type Schedule struct {
	TasksSchedule
	Task  *tasksv1.CreateTaskRequest
	Files []task.File
}

// LoadSchedule returns a workspace's schedule, or the not_found refusal.
func (q *Queries) LoadSchedule(ctx context.Context, workspaceID, id string) (Schedule, error) {
	row, err := q.GetSchedule(ctx, GetScheduleParams{WorkspaceID: workspaceID, ID: id})
	if err != nil {
		return Schedule{}, fmt.Errorf("read schedule %s: %w", id, postgres.OrMissing(err, "schedule"))
	}
	stored := row.TasksScheduledRequest
	request := &tasksv1.CreateTaskRequest{}
	// An argument of a later release is an error, so that no task is sent without it.
	if err := protojson.Unmarshal(stored.Arguments, request); err != nil {
		return Schedule{}, fmt.Errorf("read the task of schedule %s: %w", id, err)
	}
	request.ResultSchema = stored.ResultSchema
	request.Input = stored.Input
	return Schedule{TasksSchedule: row.TasksSchedule, Task: request, Files: decodeFiles(stored.Files)}, nil
}

// PutSchedule stores a new schedule, or one that the transaction has locked.
func (q *Queries) PutSchedule(ctx context.Context, row TasksSchedule) error {
	if err := q.SaveSchedule(ctx, SaveScheduleParams(row)); err != nil {
		return fmt.Errorf("store schedule %s: %w", row.ID, err)
	}
	return nil
}

// PutScheduledTask stores a schedule's task, and attaches its files in place of any earlier ones.
func (q *Queries) PutScheduledTask(ctx context.Context, schedule Schedule) error {
	plain := proto.CloneOf(schedule.Task)
	plain.ResultSchema = nil
	plain.Input = nil
	arguments, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(plain)
	if err != nil {
		return fmt.Errorf("encode the task of schedule %s: %w", schedule.ID, err)
	}
	err = q.SaveScheduledRequest(ctx, SaveScheduledRequestParams{
		ScheduleID:   schedule.ID,
		WorkspaceID:  schedule.WorkspaceID,
		Arguments:    arguments,
		ResultSchema: schedule.Task.GetResultSchema(),
		Input:        schedule.Task.GetInput(),
		Files:        EncodeFiles(schedule.Files),
		FileIds:      rpc.Map(schedule.Files, func(file task.File) string { return file.ID }),
	})
	if err != nil {
		return fmt.Errorf("store the task of schedule %s: %w", schedule.ID, err)
	}
	return nil
}

// StopSchedulesOf stops the active schedules of a member whose tombstone bars her.
func (q *Queries) StopSchedulesOf(ctx context.Context, workspaceID, memberID string) error {
	err := q.StopSchedulesOfBarredMember(ctx, StopSchedulesOfBarredMemberParams{
		WorkspaceID: workspaceID,
		MemberID:    memberID,
		Problem:     SenderBarred,
	})
	if err != nil {
		return fmt.Errorf("stop the schedules of member %s: %w", memberID, err)
	}
	return nil
}
