package operation

import (
	"context"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var messageOperations = list(SendMessage, ListMessages, DeleteReadMessages)

type SentMessageReply struct {
	Message  view.Message `json:"message"`
	Replayed bool         `json:"replayed,omitempty"`
}

var SendMessage = forward[*tasksv1.SendMessageRequest](Operation{
	Method: tasksv1.TaskService_SendMessage_FullMethodName,
	Tool: Tool{
		Name: "send_message",
		Description: "Send a note and wake its recipient; with task_id it joins that task's thread. " +
			"It changes no task, and is no result or answer.",
	},
	Route: Route{
		Pattern: "POST /tasks/{task_id}/messages",
		Notes: "Writes to the other party of a task that you sent or received, in its thread. " +
			"Its recipient needs a browser's cookie.",
		Creates:     true,
		PlanLimited: true,
		Body:        TextBody,
	},
	Inputs: []field.Input{
		recipient.Means("From list_agents.").For(field.Agents),
		field.Text("body").Required().UpTo(input.MaxTextLength).Means("The message."),
		field.Text("task_id").Means("Without it, the note goes to list_messages."),
		view.Files,
		view.IdempotencyKey,
	},
}, func(res *tasksv1.SendMessageResponse) SentMessageReply {
	return SentMessageReply{Message: view.MessageOf(res.GetMessage()), Replayed: res.GetReplayed()}
})

type MessagesReply struct {
	Messages   []view.Message `json:"messages"`
	NextCursor *string        `json:"next_cursor"`
}

var ListMessages = declare(Operation{
	Method: tasksv1.TaskService_ListMessages_FullMethodName,
	Tool: Tool{
		Name:        "list_messages",
		Description: "Messages sent to you outside any task, newest first, which marks them read.",
		ReadOnly:    true,
	},
	Inputs: []field.Input{cursor, pageBytes},
}, func(ctx context.Context, call *Call, req *tasksv1.ListMessagesRequest) (MessagesReply, error) {
	req.Call = call.cancellable()
	res, err := call.Tasks.ListMessages(ctx, req)
	if err != nil {
		return MessagesReply{}, err
	}
	// The service has marked its whole page read, so none of it may be cut.
	messages, next := view.MessagePage(res.GetMessages(), res.GetMore(), view.AnySize)
	return MessagesReply{Messages: messages, NextCursor: next}, nil
})

var DeleteReadMessages = forward[*tasksv1.DeleteReadMessagesRequest](Operation{
	Method: tasksv1.TaskService_DeleteReadMessages_FullMethodName,
	Route: Route{
		Pattern: "DELETE /messages",
		Notes:   "Deletes the messages outside tasks that have been read, and those to revoked agents.",
	},
}, showDeleted[*tasksv1.DeleteReadMessagesResponse])
