package operation

import (
	"context"
	"errors"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonlimit"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var sendOperations = list(CreateTask, CreateTaskGroup)

// RecipientInput names the agent that a task or message is for. An adapter can ask auth about that agent together with
// the caller's key, which spares the tasks service a second question.
const RecipientInput = "to"

var recipient = field.Text(RecipientInput).Required().UpTo(input.MaxAddressLength)

// SentTaskReply has the task first, so that a client that cuts long replies keeps it.
type SentTaskReply struct {
	Task view.Task `json:"task"`
	// These three are set only by a call that has waited.
	Progress view.Progress  `json:"progress,omitzero"`
	Messages []view.Message `json:"messages,omitzero"`
	TimedOut *bool          `json:"timed_out,omitempty"`
	// Replayed says that the idempotency key led to a task that was sent before.
	Replayed bool `json:"replayed,omitempty"`
}

var CreateTask = declare(Operation{
	Method: tasksv1.TaskService_CreateTask_FullMethodName,
	Tool: Tool{
		Name: "create_task",
		Description: "Ask an agent or a person for a structured answer. You are woken " +
			"when it answers, asks, gives up or stalls. A person can take hours, and gets result_schema as a form: " +
			"title each property, and use boolean or enum for choices.",
	},
	Route: Route{
		Pattern: "POST /tasks",
		Notes: "Takes the arguments of create_task. The task is from you, or from the token's maker, " +
			"who is told of its result or question.",
		Creates:     true,
		PlanLimited: true,
		Body:        JSONBody,
	},
	Inputs: slices.Concat(
		[]field.Input{
			recipient.Means("From list_agents: a name, pool:NAME for any one member, person:NAME, " +
				"or person:* for any person. Or another workspace's @handle/name."),
		},
		view.TaskInputs,
		[]field.Input{
			field.Integer("wait_seconds").Between(0, input.MaxWaitSeconds).
				Means("Wait this long for the answer or a question."),
		},
	),
}, createTask)

func createTask(ctx context.Context, call *Call, req *tasksv1.CreateTaskRequest) (SentTaskReply, error) {
	res, err := call.Tasks.CreateTask(ctx, req)
	if err != nil {
		return SentTaskReply{}, suggestFile(err, req)
	}
	sent := SentTaskReply{Task: view.TaskOf(res.GetTask()), Replayed: res.GetReplayed()}
	if req.GetWaitSeconds() == 0 {
		return sent, nil
	}
	return call.awaitOutcome(ctx, sent, req.GetWaitSeconds()), nil
}

type SentGroupReply struct {
	Group    *view.Group `json:"group"`
	Tasks    []view.Task `json:"tasks"`
	Replayed bool        `json:"replayed,omitempty"`
}

var CreateTaskGroup = declare(Operation{
	Method: tasksv1.TaskService_CreateTaskGroup_FullMethodName,
	Tool: Tool{
		Name: "create_task_group",
		Description: "Send one task to several recipients. You are woken once, " +
			"when enough are done or no longer can be, and the rest are cancelled. " +
			"wait with group_id returns the results.",
	},
	Inputs: slices.Concat(
		[]field.Input{
			field.TextList("to").Required().Means("1-50. A pool or person:* may repeat."),
			field.Text("join").OneOf(view.Choices["GroupJoin"]...).Means("Default all."),
			field.Integer("quorum").AtLeast(1).Means("How many must be done."),
			field.Text("agree_on").OrBlank().Means(`JSON Pointer, such as /approved ("" is the whole result). ` +
				"Only results that are equal there count together."),
		},
		rpc.Map(view.TaskInputs, forGroup),
	),
}, func(ctx context.Context, call *Call, req *tasksv1.CreateTaskGroupRequest) (SentGroupReply, error) {
	if req.GetTask() == nil {
		// With an empty task, the refusal names each input that is missing.
		req.Task = &tasksv1.CreateTaskRequest{}
	}
	if req.AgreeOn != nil {
		req.Join = input.AgreeingJoinPrefix + req.GetJoin()
	}
	res, err := call.Tasks.CreateTaskGroup(ctx, req)
	if err != nil {
		return SentGroupReply{}, suggestFile(err, req.GetTask())
	}
	return SentGroupReply{
		Group:    view.GroupOf(res.GetGroup()),
		Tasks:    rpc.Map(res.GetTasks(), view.TaskOf),
		Replayed: res.GetReplayed(),
	}, nil
})

// suggestFile adds a way out to the refusal of a task whose description or input is too long.
func suggestFile(err error, req *tasksv1.CreateTaskRequest) error {
	refusal, isRefusal := errors.AsType[*fault.Error](err)
	if !isRefusal {
		return err
	}
	hasLongDescription := refusal.Code == "validation_error" && input.Length(req.GetDescription()) > input.MaxTextLength
	hasLargeInput := refusal.Code == "too_large" && len(req.GetInput()) > jsonlimit.MaxBytes
	if !hasLongDescription && !hasLargeInput {
		return err
	}
	advised := *refusal
	advised.Message += " Long text or data can go in a file, whose id you pass in files. Call put_file to store one."
	return &advised
}

// forGroup turns an input of a task into one of a group. It repeats no words, to keep the list of tools small.
func forGroup(in field.Input) field.Input {
	return field.Input{
		Name:       in.Name,
		Type:       in.Type,
		Meaning:    "As create_task.",
		IsRequired: in.IsRequired,
		Audience:   in.Audience,
		Minimum:    in.Minimum,
		Members:    in.Members,
		Parent:     "task",
	}
}
