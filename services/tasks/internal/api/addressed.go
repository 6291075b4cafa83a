package api

import (
	"context"
	"time"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/read"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// This file serves an agent that follows its tasks for one address, as an A2A client does. Those are the tasks that it
// has sent there, or at its own name those that it has received.

// latestMessages is how much of a thread such an agent is shown.
const latestMessages = 20

// GetAddressedTask shows an agent a task with the end of its thread.
func (s *Server) GetAddressedTask(
	ctx context.Context, req *tasksv1.GetAddressedTaskRequest,
) (*tasksv1.GetAddressedTaskResponse, error) {
	var check input.Check
	id := check.ID("id", req.GetId())
	if check.Err() != nil {
		return nil, task.ErrUnknown
	}

	call := s.readingCall(ctx, nil)
	found, err := s.read.AddressedTask(ctx, call, id, req.GetTo())
	if err != nil {
		return nil, err
	}
	messages, _, err := s.read.Thread(ctx, &found, read.ThreadPage{
		AfterPosition: max(0, found.MessageCount-latestMessages),
		MaxItems:      latestMessages,
		MaxBytes:      restPageBytes,
	})
	if err != nil {
		return nil, err
	}
	return &tasksv1.GetAddressedTaskResponse{
		Task:     taskProto(&found, call.Reader),
		Messages: rpc.Map(messages, messageProto),
		Progress: progressProto(found.ProgressFor(call.Reader, nil)),
		Revision: found.Revision,
	}, nil
}

// AwaitAddressedTask holds the call until one of the agent's tasks changes.
func (s *Server) AwaitAddressedTask(
	ctx context.Context, req *tasksv1.AwaitAddressedTaskRequest,
) (*tasksv1.AwaitAddressedTaskResponse, error) {
	var check input.Check
	id := check.ID("id", req.GetId())
	if err := check.Err(); err != nil {
		return nil, err
	}
	outcome, err := s.wait.ForAddressedTask(ctx, actorOf(ctx), id, req.GetRevision(), input.MaxWaitSeconds*time.Second)
	if err != nil {
		return nil, err
	}
	return &tasksv1.AwaitAddressedTaskResponse{Changed: outcome.Changed, Stopping: outcome.Stopping}, nil
}

// ListAddressedTasks gives an agent a page of its tasks for one address.
func (s *Server) ListAddressedTasks(
	ctx context.Context, req *tasksv1.ListAddressedTasksRequest,
) (*tasksv1.ListAddressedTasksResponse, error) {
	var check input.Check
	filter := read.AddressedFilter{
		Address:      check.Trimmed("to", req.GetTo(), input.MaxAddressLength),
		Statuses:     checkStatuses(&check, req.GetStatus()),
		IsRead:       req.IsRead,
		IsCancelled:  req.IsCancelled,
		ContextID:    check.Optional("contextId", req.GetContextId(), maxA2AIDLength),
		UpdatedSince: req.GetUpdatedSince().AsTime(),
		Before:       checkCursor(&check, req.GetCursor(), paging.Latest),
		MaxItems:     check.Range("limit", &req.Limit, 1, paging.MaxItems, 0),
	}
	if err := check.Err(); err != nil {
		return nil, err
	}

	agent := actorOf(ctx)
	page, err := s.read.AddressedTasks(ctx, agent, filter)
	if err != nil {
		return nil, err
	}
	res := &tasksv1.ListAddressedTasksResponse{Total: page.Total}
	for i := range page.Tasks {
		res.Tasks = append(res.Tasks, taskProto(&page.Tasks[i], agent))
	}
	if page.Next != nil {
		res.NextCursor = page.Next.String()
	}
	return res, nil
}
