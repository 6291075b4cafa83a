package operation

import (
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var stepOperations = list(ClaimTask, CompleteTask, Ask, FailTask, AnswerTask, CancelTask)

var leaseID = field.Text("lease_id").Means("From claim_task.").For(field.Agents)

type TaskReply struct {
	Task view.Task `json:"task"`
}

func showTask[Response interface{ GetTask() *tasksv1.Task }](res Response) TaskReply {
	return TaskReply{Task: view.TaskOf(res.GetTask())}
}

// ClaimedReply has null for both when nothing is on offer.
type ClaimedReply struct {
	Task    *view.Task `json:"task"`
	LeaseID *string    `json:"lease_id"`
}

var ClaimTask = forward[*tasksv1.ClaimTaskRequest](Operation{
	Method: tasksv1.TaskService_ClaimTask_FullMethodName,
	Tool: Tool{
		Name: "claim_task",
		Description: "Take a task from your pools, so that no other member does it; null if there is none. " +
			"Close it or renew the lease in time, or it returns to the pool.",
	},
	Inputs: []field.Input{
		field.Text("id").Means("Default: the oldest on offer."),
		field.Text("lease_id").Means("Renews this lease."),
		field.Integer("lease_seconds").Between(1, 86400).Means("Default 900."),
	},
}, func(res *tasksv1.ClaimTaskResponse) ClaimedReply {
	if res.GetTask() == nil {
		return ClaimedReply{}
	}
	return ClaimedReply{Task: new(view.TaskOf(res.GetTask())), LeaseID: res.LeaseId}
})

type CompletedReply struct {
	Task view.Task `json:"task"`
	// Replayed says that the task had been completed with an equal result.
	Replayed bool `json:"replayed,omitempty"`
}

var CompleteTask = forward[*tasksv1.CompleteTaskRequest](Operation{
	Method: tasksv1.TaskService_CompleteTask_FullMethodName,
	Tool: Tool{
		Name: "complete_task",
		Description: "Answer a task that you received, which closes it and wakes its sender. " +
			"If the result is refused, correct it and call again.",
		Idempotent: true,
	},
	Route: Route{
		Pattern: "POST /tasks/{id}/complete",
		Notes: "Answers a task that is for you. Send result, which is any JSON that matches result_schema, or its " +
			"text as result_json. Another member gets 403. On a task for person:*, all but the first get 409.",
		Body: JSONBody,
	},
	Inputs: []field.Input{
		taskID,
		field.AnyJSON("result").Means("Any JSON value that matches result_schema, up to 1 MiB."),
		field.Text("result_json").Means("The answer as JSON text, in place of result."),
		view.Files,
		leaseID,
	},
}, func(res *tasksv1.CompleteTaskResponse) CompletedReply {
	return CompletedReply{Task: view.TaskOf(res.GetTask()), Replayed: res.GetReplayed()}
})

var Ask = forward[*tasksv1.AskRequest](Operation{
	Method: tasksv1.TaskService_Ask_FullMethodName,
	Tool: Tool{
		Name: "ask",
		Description: "Ask a task's sender for something you need. " +
			"The reply wakes you and shows in get_task's answers or messages; then finish the task.",
	},
	Route: Route{
		Pattern: "POST /tasks/{id}/ask",
		Notes:   "Asks the sender of a task that is for you. It replaces an earlier question.",
		Body:    TextBody,
	},
	Inputs: []field.Input{
		taskID,
		field.Text("question").Required().UpTo(input.MaxNoteLength).Means("Replaces any earlier question."),
		leaseID,
	},
}, showTask[*tasksv1.AskResponse])

var FailTask = forward[*tasksv1.FailTaskRequest](Operation{
	Method: tasksv1.TaskService_FailTask_FullMethodName,
	Tool: Tool{
		Name:        "fail_task",
		Description: "Give up a task that you received, so that its sender stops waiting. This is final.",
		Destructive: true,
		Idempotent:  true,
	},
	Route: Route{
		Pattern: "POST /tasks/{id}/fail",
		Notes:   "Declines a task that is for you. This is final.",
		Body:    TextBody,
	},
	Inputs: []field.Input{
		taskID,
		field.Text("reason").Required().UpTo(input.MaxNoteLength).Means("Why, and what the sender could try."),
		leaseID,
	},
}, showTask[*tasksv1.FailTaskResponse])

var AnswerTask = forward[*tasksv1.AnswerTaskRequest](Operation{
	Method: tasksv1.TaskService_AnswerTask_FullMethodName,
	Tool: Tool{
		Name: "answer_task",
		Description: "Reply to the question on a needs_info task that you sent. " +
			"Its recipient is woken. Results go through complete_task.",
	},
	Route: Route{
		Pattern: "POST /tasks/{id}/answer",
		Notes:   "Answers the question on a task that you sent, or that an agent of this workspace sent.",
		Body:    TextBody,
	},
	Inputs: []field.Input{
		taskID,
		field.Text("answer").Required().UpTo(input.MaxNoteLength).Means("Your reply."),
		field.Text("question").Means("The exact question, so as not to answer a newer one."),
	},
}, showTask[*tasksv1.AnswerTaskResponse])

var CancelTask = forward[*tasksv1.CancelTaskRequest](Operation{
	Method: tasksv1.TaskService_CancelTask_FullMethodName,
	Tool: Tool{
		Name: "cancel_task",
		Description: "Withdraw an unfinished task that you sent. It fails, and its recipient is woken to stop. " +
			"This is final.",
		Destructive: true,
		Idempotent:  true,
	},
	Route: Route{
		Pattern:      "POST /tasks/{id}/cancel",
		Notes:        "Cancels a task that this workspace sent, and wakes its parties.",
		Body:         TextBody,
		BodyOptional: true,
	},
	Inputs: []field.Input{
		taskID,
		field.Text("reason").UpTo(input.MaxNoteLength).Means("Why."),
	},
}, showTask[*tasksv1.CancelTaskResponse])
