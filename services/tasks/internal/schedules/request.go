package schedules

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/tasks/internal/commit"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// checkTask refuses a task that the caller could not send now. It gives the schedule what follows from the task.
func (s *Server) checkTask(ctx context.Context, schedule *store.Schedule) error {
	call, err := s.Tasks.ReadCall(ctx, schedule.Task)
	if err != nil {
		return inTask(err)
	}
	if err := s.Send.Check(ctx, principal.From(ctx), call); err != nil {
		return inTask(err)
	}
	schedule.Task.ResultSchema = call.Request.ResultSchema
	schedule.Task.Input = call.Request.Input
	schedule.Files = call.Files
	schedule.Recipient = call.To[0]
	schedule.Title = cmp.Or(call.Request.Title, call.Template)
	return nil
}

// checkRepeatable refuses the arguments that fit only one send.
func checkRepeatable(check *input.Check, req *tasksv1.CreateTaskRequest) {
	isForOneSend := req.GetIdempotencyKey() != "" || req.GetNotBefore() != "" || req.GetParentId() != ""
	if isForOneSend || req.GetWaitSeconds() != 0 {
		check.Add("task", "cannot have idempotency_key, wait_seconds, not_before or parent_id")
	}
}

// inTask has a refusal name its inputs as members of the input task.
func inTask(err error) error {
	refusal, isRefusal := errors.AsType[*fault.Error](err)
	if !isRefusal {
		return err
	}
	if refusal.Field != "" {
		return refusal.About("task."+refusal.Field, refusal.Problem)
	}
	var details struct{ Issues []input.Issue }
	_ = json.Unmarshal(refusal.Details, &details) // Details of another form leave no issues.
	if refusal.Code != "validation_error" || len(details.Issues) == 0 {
		return refusal
	}
	var check input.Check
	for _, issue := range details.Issues {
		check.Add(strings.TrimSuffix("task."+issue.Path, "."), "%s", issue.Message)
	}
	return check.Err()
}

// sendTask sends a schedule's task from the caller. alongside runs first in the task's transaction.
func (s *Server) sendTask(
	ctx context.Context, schedule store.Schedule, alongside func(batch *commit.Batch, taskID string) error,
) (task.Task, error) {
	call, err := s.Tasks.ReadCall(ctx, schedule.Task)
	if err != nil {
		return task.Task{}, fmt.Errorf("check the schedule's task: %w", err)
	}
	call.Request.ScheduleID = &schedule.ID
	call.Alongside = alongside
	created, _, err := s.Send.Tasks(ctx, principal.From(ctx), call)
	if err != nil {
		return task.Task{}, fmt.Errorf("send the schedule's task: %w", err)
	}
	return created, nil
}
