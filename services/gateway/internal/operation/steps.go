package operation

import (
	"context"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var stepOperations = list(ClaimTask, ReportProgress, CompleteTask, Ask, FailTask, AnswerTask, CancelTask)

var leaseID = field.Text("lease_id").Means("From claim_task, if you claimed it.").For(field.Agents)

type TaskReply struct {
	Task view.Task `json:"task"`
}

func showTask[Response interface{ GetTask() *tasksv1.Task }](res Response) TaskReply {
	return TaskReply{Task: view.TaskOf(res.GetTask())}
}

// ClaimedReply has null for both when nothing is on offer, and for the lease after a release.
type ClaimedReply struct {
	Task    *view.Task `json:"task"`
	LeaseID *string    `json:"lease_id"`
}

var ClaimTask = forward[*tasksv1.ClaimTaskRequest](Operation{
	Method: tasksv1.TaskService_ClaimTask_FullMethodName,
	Tool: Tool{
		Name: "claim_task",
		Description: "Take a task from your pools, or one sent to you, so that nobody else does it; " +
			"null if there is none. Close it or renew the lease in time, or it is offered again.",
	},
	Inputs: []field.Input{
		field.Text("id").Means("Default: the most urgent, then oldest, in your pools."),
		field.Text("lease_id").Means("Renews this lease."),
		field.Integer("lease_seconds").Between(1, 86400).Means("Default 900."),
		field.Boolean("any").Means("Without id: also tasks sent to you by name."),
		field.Boolean("release").Means("With lease_id: gives the task back."),
		field.Integer("delay_seconds").Between(0, 86400).Means("With release: holds it back this long."),
	},
}, func(res *tasksv1.ClaimTaskResponse) ClaimedReply {
	if res.GetTask() == nil {
		return ClaimedReply{}
	}
	return ClaimedReply{Task: new(view.TaskOf(res.GetTask())), LeaseID: res.LeaseId}
})

// ReportedReply is short, since a model may read many of them.
type ReportedReply struct {
	Status string `json:"status" oneof:"TaskStatus"`
	// Cancelled says that the task has failed, for whatever reason, so that its result is no longer wanted.
	Cancelled      bool      `json:"cancelled"`
	FailCode       *string   `json:"fail_code" oneof:"FailCode"`
	FailReason     *string   `json:"fail_reason"`
	LeaseExpiresAt view.Time `json:"lease_expires_at"`
}

var ReportProgress = declare(Operation{
	Method: tasksv1.TaskService_ReportProgress_FullMethodName,
	Tool: Tool{
		Name: "report_progress",
		Description: "Say how a long task that you received is going. It holds off reminders, renews your lease " +
			"and wakes nobody. If the reply has cancelled: true, stop.",
	},
	Inputs: []field.Input{
		taskID,
		field.Text("note").Required().UpTo(input.MaxReportLength).Means("One line; replaces the last."),
		field.Integer("percent").Between(0, 100).Means("How much is done."),
		leaseID,
	},
}, func(ctx context.Context, call *Call, req *tasksv1.ReportProgressRequest) (ReportedReply, error) {
	res, err := call.Tasks.ReportProgress(ctx, req)
	if IsFromOlderService(err) {
		return ReportedReply{}, errNoReportsYet
	}
	if err != nil {
		return ReportedReply{}, err
	}
	task := view.TaskOf(res.GetTask())
	return ReportedReply{
		Status:         task.Status,
		Cancelled:      task.Status == "failed",
		FailCode:       task.FailCode,
		FailReason:     res.GetTask().FailReason,
		LeaseExpiresAt: task.LeaseExpiresAt,
	}, nil
})

var errNoReportsYet = fault.Unavailable.New("unavailable",
	"This relay's tasks service is of a release that has no report_progress, so nothing was changed. "+
		"Go on with the task. The relay's operator must finish the upgrade.")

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

type FailedReply struct {
	// Task is open if it will be retried.
	Task view.Task `json:"task"`
	// Replayed says that an earlier call had ended the attempt.
	Replayed bool `json:"replayed,omitempty"`
}

var FailTask = forward[*tasksv1.FailTaskRequest](Operation{
	Method: tasksv1.TaskService_FailTask_FullMethodName,
	Tool: Tool{
		Name: "fail_task",
		Description: "Give up a task that you received, so that its sender stops waiting. " +
			"This is final, unless it is retryable and attempts are left.",
		Destructive: true,
		Idempotent:  true,
	},
	Route: Route{
		Pattern: "POST /tasks/{id}/fail",
		Notes:   "Declines a task that is for you. This is final, unless it is retryable and attempts are left.",
		Body:    TextBody,
	},
	Inputs: []field.Input{
		taskID,
		field.Text("reason").Required().UpTo(input.MaxNoteLength).Means("Why, and what the sender could try."),
		field.Boolean("retryable").Means("A later try might work, as after a rate limit."),
		leaseID,
	},
}, func(res *tasksv1.FailTaskResponse) FailedReply {
	return FailedReply{Task: view.TaskOf(res.GetTask()), Replayed: res.GetReplayed()}
})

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
