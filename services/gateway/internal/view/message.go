package view

import tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"

type Message struct {
	ID          string  `json:"id"`
	From        string  `json:"from"`
	To          string  `json:"to"`
	FromAgentID string  `json:"from_agent_id" compact:"never"`
	ToAgentID   string  `json:"to_agent_id" compact:"never"`
	Body        string  `json:"body"`
	Files       []File  `json:"files,omitempty"`
	TaskID      *string `json:"task_id"`
	CreatedAt   Time    `json:"created_at" null:"never"`
}

func MessageOf(message *tasksv1.Message) Message {
	return Message{
		ID:          message.GetId(),
		From:        message.GetFrom(),
		To:          message.GetTo(),
		FromAgentID: message.GetFromAgentId(),
		ToAgentID:   message.GetToAgentId(),
		Body:        message.GetBody(),
		Files:       filesOf(message.GetFiles()),
		TaskID:      message.TaskId,
		CreatedAt:   timeOf(message.GetCreatedAt()),
	}
}

// MessagePage is Page for messages.
func MessagePage(messages []*tasksv1.Message, more bool, maxBytes int) ([]Message, *string) {
	return Page(messages, more, maxBytes, MessageOf, (*tasksv1.Message).GetCursor)
}
