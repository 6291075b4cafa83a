package client

import (
	"context"
	"encoding/json"
	"slices"
)

// The statuses of a task.
const (
	Open      = "open"
	NeedsInfo = "needs_info"
	Done      = "done"
	Failed    = "failed"
)

// Sender names a guest with its workspace, so that it cannot pass for an agent of this one.
func (t Task) Sender() string {
	if t.FromWorkspaceHandle == "" {
		return t.From
	}
	return "@" + t.FromWorkspaceHandle + "/" + t.From
}

// Thread is a task with its messages.
type Thread struct {
	Task Task `json:"task"`
	// Messages has the oldest first.
	Messages []Message `json:"messages"`
	// Progress says why the task is not done yet.
	Progress Progress `json:"progress"`
	// Raw is the reply of get_task with the messages of all its pages. It has the members that this package lacks.
	Raw json.RawMessage `json:"-"`
}

// IsRecipientsTurn reports whether the next step is the recipient's.
// That includes a task whose sender has replied to its question with a message, which leaves it needs_info.
func (t Thread) IsRecipientsTurn() bool {
	if t.Task.Status != NeedsInfo {
		return t.Task.Status == Open
	}
	return slices.ContainsFunc(t.Messages, func(message Message) bool {
		return message.From == t.Task.From && !message.CreatedAt.Before(t.Task.UpdatedAt)
	})
}

// Thread reads a task and all of its messages, which marks them read.
func (c *Client) Thread(ctx context.Context, id string) (Thread, error) {
	text, err := c.readAllPages(ctx, id)
	if err != nil {
		return Thread{}, err
	}
	thread := Thread{Raw: text}
	if err := decodeReply(text, &thread); err != nil {
		return Thread{}, err
	}
	return thread, nil
}

// readAllPages returns the last page of a thread, which has the freshest view of the task, with every page's messages.
func (c *Client) readAllPages(ctx context.Context, id string) (json.RawMessage, error) {
	messages := []json.RawMessage{}
	request := getTaskInput{ID: id}
	for {
		var text json.RawMessage
		if err := c.Call(ctx, string(getTaskTool), request, &text); err != nil {
			return nil, err
		}
		var page struct {
			Messages   []json.RawMessage `json:"messages"`
			NextCursor string            `json:"next_cursor"`
		}
		if err := decodeReply(text, &page); err != nil {
			return nil, err
		}
		messages = append(messages, page.Messages...)
		switch {
		case page.NextCursor != "":
			request.Cursor = page.NextCursor
		case request.Cursor == "":
			return text, nil
		default:
			return withMessages(text, messages)
		}
	}
}

func withMessages(page json.RawMessage, messages []json.RawMessage) (json.RawMessage, error) {
	members := map[string]json.RawMessage{}
	err := decodeReply(page, &members)
	if err != nil {
		return nil, err
	}
	whole := map[string]any{}
	for name, value := range members {
		whole[name] = value
	}
	whole["messages"] = messages
	return marshalExactly(whole)
}
