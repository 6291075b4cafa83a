package operation

import (
	"context"
	"unicode/utf8"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var readOperations = list(Wait, ListTasks, GetTask, CancelCall)

var taskID = id.Means("Task id.")

type TasksReply struct {
	Tasks      []view.Task `json:"tasks"`
	NextCursor *string     `json:"next_cursor"`
}

var ListTasks = declare(Operation{
	Method: tasksv1.TaskService_ListTasks_FullMethodName,
	Tool: Tool{
		Name: "list_tasks",
		Description: "Tasks that you sent or received, newest first. Unfinished received ones await you. " +
			"get_task returns what is omitted.",
		ReadOnly: true,
	},
	Inputs: []field.Input{
		field.Text("status").OneOf(view.Choices["TaskStatus"]...).Means("Default all."),
		field.Text("role").OneOf("sent", "received", "any").Means("Default any."),
		field.Time("updated_since").Means("Changed or messaged since this ISO 8601 time."),
		cursor,
		pageBytes,
	},
}, func(ctx context.Context, call *Call, req *tasksv1.ListTasksRequest) (TasksReply, error) {
	res, err := call.Tasks.ListTasks(ctx, req)
	if err != nil {
		return TasksReply{}, err
	}
	size := call.pageSize(req.PageBytes)
	tasks, next := view.Page(res.GetTasks(), res.GetMore(), size, view.TaskOf, (*tasksv1.Task).GetCursor)
	return TasksReply{Tasks: tasks, NextCursor: next}, nil
})

type ReadTaskReply struct {
	view.TaskWithThread
	// MoreSubtasks counts those that did not fit.
	MoreSubtasks int32 `json:"more_subtasks,omitempty"`
	*Part
}

// Part is a piece of the JSON text of a task's result, or of its input.
type Part struct {
	Result     *string `json:"result_part,omitempty"`
	Input      *string `json:"input_part,omitempty"`
	NextOffset *int32  `json:"next_offset"`
}

var GetTask = declare(Operation{
	Method: tasksv1.TaskService_GetTask_FullMethodName,
	Tool: Tool{
		Name:        "get_task",
		Description: "One task in full with its messages, which marks it read. progress says why it is not done.",
		ReadOnly:    true,
	},
	Inputs: []field.Input{
		taskID,
		cursor,
		pageBytes,
		field.Integer("result_offset").Between(0, jsonlimit.MaxBytes).
			Means("Reads a large result in parts: 0, then each next_offset."),
		field.Integer("input_offset").Between(0, jsonlimit.MaxBytes).Means("The same for a large input."),
		field.Integer("max_bytes").Between(utf8.UTFMax, jsonlimit.MaxBytes).Means("A part's size; default 16384."),
	},
}, getTask)

func getTask(ctx context.Context, call *Call, req *tasksv1.GetTaskRequest) (ReadTaskReply, error) {
	req.Call = call.cancellable()
	res, err := call.Tasks.GetTask(ctx, req)
	if err != nil {
		return ReadTaskReply{}, err
	}
	messages, next := view.MessagePage(res.GetMessages(), res.GetMore(), call.pageSize(req.PageBytes))
	reply := ReadTaskReply{
		TaskWithThread: view.TaskWithThread{
			Task:       view.TaskOf(res.GetTask()),
			Progress:   call.progressOf(ctx, res.GetTask(), res.GetProgress()),
			Messages:   messages,
			NextCursor: next,
			Subtasks:   rpc.Map(res.GetSubtasks(), view.RelativeOf),
		},
		MoreSubtasks: res.GetMoreSubtasks(),
	}
	if part := res.GetResultPart(); part != nil {
		reply.Part = &Part{Result: new(part.GetText()), NextOffset: part.NextOffset}
	} else if part := res.GetInputPart(); part != nil {
		reply.Part = &Part{Input: new(part.GetText()), NextOffset: part.NextOffset}
	}
	return reply, nil
}

// CancelCall ends the call with this Call.ID, on whichever gateway holds it, and makes unread again what it has read.
var CancelCall = declare(Operation{
	Method: tasksv1.TaskService_CancelCall_FullMethodName,
	Inputs: []field.Input{field.Text("call_id").Required()},
}, func(ctx context.Context, call *Call, req *tasksv1.CancelCallRequest) (OKReply, error) {
	_, err := call.Tasks.CancelCall(ctx, req)
	// A tasks service that cannot cancel lets the call run on, and the client has nothing to do about that.
	if err != nil && !IsFromOlderService(err) {
		return OKReply{}, err
	}
	return OKReply{OK: true}, nil
})
