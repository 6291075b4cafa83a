package api

import (
	"context"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/read"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// restPageBytes keeps a person's page of very large tasks or messages within one gRPC message. Ordinary pages never
// reach it.
const restPageBytes = 8 << 20

// GetTask shows an agent a task with its subtasks and a page of its thread. On request it gives the result or the
// input in parts.
func (s *Server) GetTask(ctx context.Context, req *tasksv1.GetTaskRequest) (*tasksv1.GetTaskResponse, error) {
	var check input.Check
	id := check.ID("id", req.GetId())
	afterPosition := checkThreadCursor(&check, req.GetCursor())
	pageBytes := paging.Bytes(&check, req.PageBytes)
	part := checkPartRequest(&check, req)
	if err := check.Err(); err != nil {
		return nil, err
	}

	call := s.readingCall(ctx, req.GetCall())
	found, err := s.read.Task(ctx, call, id)
	if isNotForReader(err) {
		return s.getFollowed(ctx, id, part, err)
	}
	if err != nil {
		return nil, err
	}
	progress, err := s.read.Progress(ctx, call.Reader, &found)
	if err != nil {
		return nil, err
	}
	res := &tasksv1.GetTaskResponse{Task: taskProto(&found, call.Reader), Progress: progressProto(progress)}

	isLaterPart, err := part.cutFrom(res)
	if err != nil {
		return nil, err
	}
	if isLaterPart {
		// Everything else came with the first part.
		omitFieldsOver(res.GetTask(), paging.MaxFieldBytes)
		return res, nil
	}

	subtasks, err := s.read.Subtasks(ctx, call.Reader, &found)
	if err != nil {
		return nil, err
	}
	res.Subtasks, _ = paging.Fit(rpc.Map(subtasks, relativeProto), paging.MaxItems, pageBytes/2, encodedSize)
	res.MoreSubtasks = int32(len(subtasks) - len(res.GetSubtasks()))

	page := read.ThreadPage{AfterPosition: afterPosition, MaxItems: paging.MaxItems, MaxBytes: pageBytes}
	messages, more, err := s.read.Thread(ctx, &found, page)
	if err != nil {
		return nil, err
	}
	res.Messages = rpc.Map(messages, messageProto)
	res.More = more
	return res, nil
}

// isNotForReader reports whether a reading was refused because the task is another's.
func isNotForReader(err error) bool {
	return fault.Is(err, "not_found") || fault.Is(err, "already_claimed") || fault.Is(err, "lease_lost")
}

// getFollowed shows an agent the request and the result of a task that one of its own follows. Any other agent gets
// the refusal.
func (s *Server) getFollowed(
	ctx context.Context, id string, part partRequest, refusal error,
) (*tasksv1.GetTaskResponse, error) {
	reader := actorOf(ctx)
	earlier, mayRead, err := s.read.Followed(ctx, reader, id)
	if err != nil {
		return nil, err
	}
	if !mayRead {
		return nil, refusal
	}
	shown, progress := earlier.AsFollowed()
	res := &tasksv1.GetTaskResponse{Task: taskProto(&shown, reader), Progress: progressProto(progress)}
	isLaterPart, err := part.cutFrom(res)
	if err != nil {
		return nil, err
	}
	if isLaterPart {
		omitFieldsOver(res.GetTask(), paging.MaxFieldBytes)
	}
	return res, nil
}

// GetWorkspaceTask shows a person a task with its relatives, its timeline and a page of its thread.
func (s *Server) GetWorkspaceTask(
	ctx context.Context, req *tasksv1.GetWorkspaceTaskRequest,
) (*tasksv1.GetWorkspaceTaskResponse, error) {
	var check input.Check
	afterPosition := checkThreadCursor(&check, req.GetCursor())
	if err := check.Err(); err != nil {
		return nil, err
	}

	viewer := actorOf(ctx)
	overview, err := s.read.Overview(ctx, viewer, req.GetId())
	if err != nil {
		return nil, err
	}
	page := read.ThreadPage{AfterPosition: afterPosition, MaxItems: task.MaxThreadMessages, MaxBytes: restPageBytes}
	messages, more, err := s.read.Thread(ctx, &overview.Task, page)
	if err != nil {
		return nil, err
	}
	if !hasInbox(ctx) {
		overview.ViewersTaskID = ""
	}
	return &tasksv1.GetWorkspaceTaskResponse{
		Task:       taskProto(&overview.Task, viewer),
		Progress:   progressProto(overview.Progress),
		Timeline:   rpc.Map(overview.Timeline, eventProto),
		Subtasks:   rpc.Map(overview.Subtasks, relativeProto),
		Group:      groupProto(overview.Group),
		GroupTasks: rpc.Map(overview.GroupTasks, relativeProto),
		Messages:   rpc.Map(messages, messageProto),
		More:       more,

		EarlierTasks: rpc.Map(overview.Chain.Earlier, relativeProto),
		LaterTasks:   rpc.Map(overview.Chain.Later, relativeProto),

		AwaitsCaller:    hasInbox(ctx) && overview.Task.Awaits(viewer),
		CallerMayAnswer: hasInbox(ctx) && overview.Task.MayBeAnsweredBy(viewer),
		CallersTaskId:   overview.ViewersTaskID,
	}, nil
}
