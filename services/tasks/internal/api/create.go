package api

import (
	"context"
	"slices"
	"strings"
	"time"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/actor"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/templates"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

// This file has all that the service's API knows of task.Request: its checks, its hash and its way back out.

const (
	defaultRemindSeconds = 1800
	defaultRetrySeconds  = 10
	maxOfferLength       = 64
	maxA2AIDLength       = 200
)

func (s *Server) CreateTask(ctx context.Context, req *tasksv1.CreateTaskRequest) (*tasksv1.CreateTaskResponse, error) {
	caller := principal.From(ctx)
	call, err := s.ReadCall(ctx, req)
	if err != nil {
		return nil, err
	}
	if call.Key.Key != "" {
		arguments, err := s.comparableArguments(ctx, call, req)
		if err != nil {
			return nil, err
		}
		call.Key.ArgumentsHash = hashArguments(arguments)
	}

	created, replayed, err := s.send.Tasks(ctx, caller, call)
	if err != nil {
		return nil, err
	}
	return &tasksv1.CreateTaskResponse{Task: taskProto(&created, actor.Of(caller)), Replayed: replayed}, nil
}

// ReadCall checks the form of one task's arguments, and finds what they name that the caller must be able to read.
func (s *Server) ReadCall(ctx context.Context, req *tasksv1.CreateTaskRequest) (send.TaskCall, error) {
	caller := principal.From(ctx)
	var check input.Check
	to := check.Trimmed("to", req.GetTo(), input.MaxAddressLength)
	call := checkTaskCall(&check, caller, req, []string{to})
	fileIDs := checkFileIDs(&check, req.GetFiles())
	if err := check.Err(); err != nil {
		return send.TaskCall{}, err
	}
	files, err := s.findFiles(ctx, fileIDs)
	if err != nil {
		return send.TaskCall{}, err
	}
	call.Files = files
	return call, nil
}

// checkTaskCall checks the arguments that create_task and create_task_group share.
func checkTaskCall(
	check *input.Check, caller *principal.Principal, req *tasksv1.CreateTaskRequest, to []string,
) send.TaskCall {
	call := send.TaskCall{To: to, Template: templates.Name(req.GetTemplate())}
	call.Offer = check.Optional("offer", strings.TrimSpace(req.GetOffer()), maxOfferLength)
	call.ParentID = checkOptionalID(check, "parent_id", req.GetParentId())
	call.Follows = checkOptionalID(check, "follows", req.GetFollows())
	hasTemplate := call.Template != ""
	call.Request = checkRequest(check, req, hasTemplate)

	defaultSeconds := int(caller.GetDefaultDeadlineSeconds())
	seconds := check.Range("deadline_seconds", req.DeadlineSeconds, 1, input.MaxDeadlineSeconds, defaultSeconds)
	call.TimeAllowed = time.Duration(seconds) * time.Second
	call.TimeIsDefault = req.DeadlineSeconds == nil && seconds > 0
	call.NotBefore = check.Time("not_before", strings.ToUpper(strings.TrimSpace(req.GetNotBefore())))
	// The gateway does the waiting, but a bad value must refuse the call before the task is made.
	check.Range("wait_seconds", req.WaitSeconds, 0, input.MaxWaitSeconds, 0)

	// {} is a schema, except where a template or an offer supplies one.
	isOwn := func(address string) bool { return !send.IsSharedAddress(address) }
	isSupplied := hasTemplate || !slices.ContainsFunc(to, isOwn)
	if isSupplied && input.IsPlaceholder(call.Request.ResultSchema) {
		call.Request.ResultSchema = nil
	}
	hasSchema := call.Request.ResultSchema != nil
	if hasSchema && hasTemplate {
		check.Add("result_schema", "comes from the template; send only one of them")
	}
	// Validation explains a missing schema at length. A call that is refused anyway hears of it with its other issues.
	needsSchema := !hasTemplate && !slices.ContainsFunc(to, send.IsSharedAddress)
	if needsSchema && !hasSchema && check.Err() != nil {
		check.Add("result_schema", "is required")
	}
	call.Key.Key = checkKey(check, req.GetIdempotencyKey())
	return call
}

// checkRequest checks what the sender asks for. Its JSON is judged later, by package validation.
func checkRequest(check *input.Check, req *tasksv1.CreateTaskRequest, hasTemplate bool) task.Request {
	remindSeconds := check.Range(
		"remind_after_seconds", req.RemindAfterSeconds, 0, input.MaxDeadlineSeconds, defaultRemindSeconds)
	request := task.Request{
		Title:              strings.TrimSpace(req.GetTitle()),
		Description:        req.GetDescription(),
		Input:              validation.OrNil(req.GetInput()),
		ResultSchema:       validation.OrNil(req.GetResultSchema()),
		AssertFormats:      req.GetAssertFormats(),
		ExpectFiles:        task.CheckPatterns(check, req.GetExpectFiles()),
		RemindAfterSeconds: int32(remindSeconds),
		Priority:           checkPriority(check, req.GetPriority()),
	}
	request.A2aMessageID = rpc.OptionalText(check.Optional("messageId", req.GetA2A().GetMessageId(), maxA2AIDLength))
	request.A2aContextID = rpc.OptionalText(check.Optional("contextId", req.GetA2A().GetContextId(), maxA2AIDLength))
	request.MaxAttempts, request.RetryDelaySeconds = checkRetries(check, req)
	if hasTemplate {
		// A template supplies the title and description.
		check.Optional("title", request.Title, input.MaxTitleLength)
		check.Optional("description", request.Description, input.MaxTextLength)
	} else {
		check.Text("title", request.Title, input.MaxTitleLength)
		check.Text("description", request.Description, input.MaxTextLength)
	}
	return request
}

// checkPriority takes a blank for normal.
func checkPriority(check *input.Check, name string) int32 {
	if strings.TrimSpace(name) == "" {
		return 0
	}
	return task.PriorityNamed(check.OneOf("priority", name, task.Priorities...))
}

// checkRetries returns zeros for a task that is not retried.
func checkRetries(check *input.Check, req *tasksv1.CreateTaskRequest) (maxAttempts, delaySeconds int32) {
	seconds := check.Range("retry_delay_seconds", req.RetryDelaySeconds, 1, maxDelaySeconds, defaultRetrySeconds)
	if req.MaxAttempts == nil {
		if req.RetryDelaySeconds != nil {
			check.Add("max_attempts", "is required with retry_delay_seconds; without it a task is not retried")
		}
		return 0, 0
	}
	attempts := check.Range("max_attempts", req.MaxAttempts, 1, task.MaxAttempts, 0)
	return int32(attempts), int32(seconds)
}

// comparableTime returns "" for no time.
func comparableTime(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.UTC().Format(time.RFC3339Nano)
}

// comparableArguments returns the call's arguments in a form that is equal for equal values, however their JSON was
// spelled. An optional argument is given as it was sent, so that a change of its default does not affect a repeat.
func (s *Server) comparableArguments(
	ctx context.Context, call send.TaskCall, req *tasksv1.CreateTaskRequest,
) (*tasksv1.CreateTaskRequest, error) {
	workspaceID := principal.From(ctx).GetWorkspaceId()
	resultSchema, err := s.validator.CanonicalSchema(ctx, workspaceID, call.Request.ResultSchema)
	if err != nil {
		return nil, err
	}
	taskInput, err := s.validator.Canonical(ctx, workspaceID, call.Request.Input)
	if err != nil {
		return nil, err
	}
	return &tasksv1.CreateTaskRequest{
		To:                 strings.Join(call.To, ","),
		Title:              call.Request.Title,
		Description:        call.Request.Description,
		Input:              taskInput,
		ResultSchema:       resultSchema,
		AssertFormats:      call.Request.AssertFormats,
		Template:           call.Template,
		Offer:              call.Offer,
		ParentId:           call.ParentID,
		DeadlineSeconds:    req.DeadlineSeconds,
		RemindAfterSeconds: req.RemindAfterSeconds,
		MaxAttempts:        req.MaxAttempts,
		RetryDelaySeconds:  req.RetryDelaySeconds,
		NotBefore:          comparableTime(call.NotBefore),
		Priority:           call.Request.PriorityName(),
		Follows:            call.Follows,
		Files:              task.Fingerprints(call.Files),
		ExpectFiles:        call.Request.ExpectFiles,
	}, nil
}

// showRequest fills in what the sender has asked for.
func showRequest(shown *tasksv1.Task, request *task.Request) {
	shown.Title = request.Title
	shown.Description = request.Description
	shown.Input = request.Input
	shown.InputSchema = request.InputSchema
	shown.ResultSchema = request.ResultSchema
	shown.AssertFormats = request.AssertFormats
	shown.ExpectFiles = request.ExpectFiles
	shown.Priority = request.PriorityName()
	shown.MaxAttempts = request.MaxAttempts
	shown.RetryDelaySeconds = request.RetryDelaySeconds
	if request.A2aMessageID != nil {
		shown.A2A = &tasksv1.A2AIds{MessageId: *request.A2aMessageID}
		if request.A2aContextID != nil {
			shown.A2A.ContextId = *request.A2aContextID
		}
	}
}
