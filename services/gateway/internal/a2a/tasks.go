package a2a

import (
	"cmp"
	"context"
	"fmt"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/replyslip-go/replyslip/pkg/a2atask"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
)

const defaultPageSize = 50

// snapshot is a task as it was at one revision, with the end of its thread.
type snapshot = *tasksv1.GetAddressedTaskResponse

// read returns a task that the caller has sent to the URL's agent, or at its own URL has received.
// Any other is not found.
func (r *request) read(ctx context.Context, id a2a.TaskID) (snapshot, error) {
	if id == "" {
		return nil, input.Refuse("id", "is required")
	}
	req := &tasksv1.GetAddressedTaskRequest{Id: string(id), To: r.address}
	seen, err := operation.GetAddressedTask.Do(ctx, r.call, req)
	if fault.Is(err, "not_found") {
		return nil, errNoTask
	}
	if err != nil {
		return nil, fmt.Errorf("read the task: %w", err)
	}
	return seen, nil
}

func (r *request) sourceOf(seen snapshot) a2atask.Source {
	return a2atask.Source{
		Task:     seen.GetTask(),
		Messages: seen.GetMessages(),
		Progress: seen.GetProgress(),
		FileURL:  r.call.DownloadURL,
	}
}

// show returns the task with the last historyLength messages of its history, or all of them for nil.
func (r *request) show(seen snapshot, historyLength *int) *a2a.Task {
	task := a2atask.Of(r.sourceOf(seen))
	if historyLength != nil {
		task.History = task.History[max(0, len(task.History)-*historyLength):]
	}
	return task
}

func checkHistoryLength(length *int) error {
	if length != nil && *length < 0 {
		return input.Refuse("historyLength", "must be 0 or more")
	}
	return nil
}

func stateOf(seen snapshot) a2a.TaskState { return a2atask.StateOf(seen.GetTask()) }

func (handler) GetTask(ctx context.Context, req *a2a.GetTaskRequest) (*a2a.Task, error) {
	return serve(ctx, "GetTask", func(ctx context.Context, r *request) (*a2a.Task, error) {
		if err := checkHistoryLength(req.HistoryLength); err != nil {
			return nil, err
		}
		seen, err := r.read(ctx, req.ID)
		if err != nil {
			return nil, err
		}
		return r.show(seen, req.HistoryLength), nil
	})
}

func (handler) CancelTask(ctx context.Context, req *a2a.CancelTaskRequest) (*a2a.Task, error) {
	return serve(ctx, "CancelTask", func(ctx context.Context, r *request) (*a2a.Task, error) {
		seen, err := r.read(ctx, req.ID)
		if err != nil {
			return nil, err
		}
		if stateOf(seen).Terminal() {
			return nil, errNotCancelable
		}
		_, cancelErr := operation.CancelTask.Do(ctx, r.call, &tasksv1.CancelTaskRequest{Id: string(req.ID)})
		seen, err = r.read(ctx, req.ID)
		switch {
		case err != nil:
			return nil, err
		case stateOf(seen) == a2a.TaskStateCanceled:
			return r.show(seen, nil), nil
		case stateOf(seen).Terminal():
			// The recipient has closed it first.
			return nil, errNotCancelable
		default:
			return nil, fmt.Errorf("cancel the task: %w", cancelErr)
		}
	})
}

// filtersByState is the reverse of a2atask.StateOf. No task is ever in a state that it lacks.
var filtersByState = map[a2a.TaskState]*tasksv1.ListAddressedTasksRequest{
	a2a.TaskStateUnspecified:   {},
	a2a.TaskStateSubmitted:     {Status: "open", IsRead: new(false)},
	a2a.TaskStateWorking:       {Status: "open", IsRead: new(true)},
	a2a.TaskStateInputRequired: {Status: "needs_info"},
	a2a.TaskStateCompleted:     {Status: "done"},
	a2a.TaskStateCanceled:      {Status: "failed", IsCancelled: new(true)},
	a2a.TaskStateFailed:        {Status: "failed", IsCancelled: new(false)},
}

func (handler) ListTasks(ctx context.Context, req *a2a.ListTasksRequest) (*a2a.ListTasksResponse, error) {
	return serve(ctx, "ListTasks", func(ctx context.Context, r *request) (*a2a.ListTasksResponse, error) {
		if err := checkHistoryLength(req.HistoryLength); err != nil {
			return nil, err
		}
		if err := r.checkStatusFilter(); err != nil {
			return nil, err
		}
		pageSize := cmp.Or(req.PageSize, defaultPageSize)
		if pageSize < 1 || pageSize > paging.MaxItems {
			return nil, input.Refuse("pageSize", "must be from 1 to %d", paging.MaxItems)
		}
		page, err := r.list(ctx, req, pageSize)
		if err != nil {
			return nil, err
		}

		reply := &a2a.ListTasksResponse{
			Tasks:         []*a2a.Task{},
			TotalSize:     int(page.GetTotal()),
			PageSize:      pageSize,
			NextPageToken: page.GetNextCursor(),
		}
		for _, task := range page.GetTasks() {
			shown := r.show(&tasksv1.GetAddressedTaskResponse{Task: task}, cmp.Or(req.HistoryLength, new(0)))
			if !req.IncludeArtifacts {
				shown.Artifacts = nil
			}
			reply.Tasks = append(reply.Tasks, shown)
		}
		return reply, nil
	})
}

func (r *request) list(
	ctx context.Context, req *a2a.ListTasksRequest, pageSize int,
) (*tasksv1.ListAddressedTasksResponse, error) {
	byState, occurs := filtersByState[req.Status]
	if !occurs {
		return &tasksv1.ListAddressedTasksResponse{}, nil
	}
	filter := proto.CloneOf(byState)
	filter.To = r.address
	filter.ContextId = req.ContextID
	filter.Cursor = req.PageToken
	filter.Limit = int32(pageSize)
	if req.StatusTimestampAfter != nil {
		filter.UpdatedSince = timestamppb.New(*req.StatusTimestampAfter)
	}
	if err := room.ForCall(ctx, room.LargePage); err != nil {
		return nil, fmt.Errorf("wait for room: %w", err)
	}
	page, err := operation.ListAddressedTasks.Do(ctx, r.call, filter)
	if err != nil {
		return nil, fmt.Errorf("list the tasks: %w", err)
	}
	return page, nil
}
