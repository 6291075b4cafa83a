package api

import (
	"context"
	"strings"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/tasks/internal/steps"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

func (s *Server) CompleteTask(
	ctx context.Context, req *tasksv1.CompleteTaskRequest,
) (*tasksv1.CompleteTaskResponse, error) {
	var check input.Check
	result := checkResult(&check, req)
	call := checkStepCall(ctx, &check, req.GetId(), req.GetLeaseId())
	fileIDs := checkFileIDs(&check, req.GetFiles())
	if err := check.Err(); err != nil {
		return nil, err
	}
	files, err := s.findFiles(ctx, fileIDs)
	if err != nil {
		return nil, err
	}
	call.Files = files
	done, replayed, err := s.steps.Complete(ctx, call, result)
	if err != nil {
		return nil, err
	}
	return &tasksv1.CompleteTaskResponse{Task: taskProto(&done, call.Actor), Replayed: replayed}, nil
}

func (s *Server) Ask(ctx context.Context, req *tasksv1.AskRequest) (*tasksv1.AskResponse, error) {
	var check input.Check
	question := check.Trimmed("question", req.GetQuestion(), input.MaxNoteLength)
	call := checkStepCall(ctx, &check, req.GetId(), req.GetLeaseId())
	if err := check.Err(); err != nil {
		return nil, err
	}
	asked, err := s.steps.Ask(ctx, call, question)
	if err != nil {
		return nil, err
	}
	return &tasksv1.AskResponse{Task: taskProto(&asked, call.Actor)}, nil
}

func (s *Server) FailTask(ctx context.Context, req *tasksv1.FailTaskRequest) (*tasksv1.FailTaskResponse, error) {
	var check input.Check
	reason := check.Trimmed("reason", req.GetReason(), input.MaxNoteLength)
	call := checkStepCall(ctx, &check, req.GetId(), req.GetLeaseId())
	if err := check.Err(); err != nil {
		return nil, err
	}
	var failed task.Task
	var replayed bool
	var err error
	if req.GetRetryable() {
		failed, replayed, err = s.steps.FailAttempt(ctx, call, reason)
	} else {
		failed, err = s.steps.Fail(ctx, call, reason)
	}
	if err != nil {
		return nil, err
	}
	return &tasksv1.FailTaskResponse{Task: taskProto(&failed, call.Actor), Replayed: replayed}, nil
}

func (s *Server) AnswerTask(ctx context.Context, req *tasksv1.AnswerTaskRequest) (*tasksv1.AnswerTaskResponse, error) {
	var check input.Check
	answer := check.Trimmed("answer", req.GetAnswer(), input.MaxNoteLength)
	messageID := check.Optional("messageId", req.GetA2AMessageId(), maxA2AIDLength)
	call := checkStepCall(ctx, &check, req.GetId(), "")
	if err := check.Err(); err != nil {
		return nil, err
	}
	answered, err := s.steps.Answer(ctx, call, answer, strings.TrimSpace(req.GetQuestion()), messageID)
	if err != nil {
		return nil, err
	}
	return &tasksv1.AnswerTaskResponse{Task: taskProto(&answered, call.Actor)}, nil
}

func (s *Server) CancelTask(ctx context.Context, req *tasksv1.CancelTaskRequest) (*tasksv1.CancelTaskResponse, error) {
	var check input.Check
	reason := check.Optional("reason", strings.TrimSpace(req.GetReason()), input.MaxNoteLength)
	call := checkStepCall(ctx, &check, req.GetId(), "")
	if err := check.Err(); err != nil {
		return nil, err
	}
	cancelled, err := s.steps.Cancel(ctx, call, reason)
	if err != nil {
		return nil, err
	}
	return &tasksv1.CancelTaskResponse{Task: taskProto(&cancelled, call.Actor)}, nil
}

// checkStepCall checks the arguments that name a step's task and lease.
func checkStepCall(ctx context.Context, check *input.Check, taskID, leaseID string) steps.Call {
	return steps.Call{
		Actor:   actorOf(ctx),
		TaskID:  check.ID("id", taskID),
		LeaseID: checkOptionalID(check, "lease_id", leaseID),
	}
}

// checkResult returns whichever of result and result_json the call has. It must have exactly one, though a
// placeholder may stand beside result_json.
func checkResult(check *input.Check, req *tasksv1.CompleteTaskRequest) validation.Argument {
	if req.GetResultJson() != "" {
		if !validation.Absent(req.GetResult()) && !input.IsPlaceholder(req.GetResult()) {
			check.Add("result_json", "replaces result; send only one of them")
		}
		return validation.Argument{Name: "result_json", JSON: []byte(req.GetResultJson()), Exact: true}
	}
	if len(req.GetResult()) == 0 {
		check.Add("result", "is required: the answer, matching the task's result_schema")
	}
	return validation.Argument{Name: "result", JSON: req.GetResult()}
}
