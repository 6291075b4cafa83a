package client

import (
	"context"
	"fmt"

	public "github.com/replyslip-go/replyslip/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
)

// CreateTask sends a task, and returns it as a thread.
func (c *Client) CreateTask(ctx context.Context, request api.CreateTaskInput) (Thread, error) {
	thread := Thread{Messages: []Message{}}
	if err := callInto(ctx, c, api.CreateTaskOp, request, &thread); err != nil {
		return Thread{}, c.explainOldRelay(ctx, request.To, err)
	}
	// A relay of 0.1.0 ignores the field, and would accept an answer with no files.
	if len(request.ExpectFiles) > 0 && len(thread.Task.ExpectFiles) == 0 {
		return Thread{}, fmt.Errorf("the relay at %s is too old to take files, so task %s expects none: "+
			"cancel it, and upgrade the relay", c.Origin, thread.Task.ID)
	}
	return thread, nil
}

// Filter narrows a list of tasks.
type Filter struct {
	Status, Role string
	Limit        int
}

// tasksPage is one page of a list of tasks.
type tasksPage struct {
	Tasks      []Task `json:"tasks"`
	NextCursor string `json:"next_cursor"`
}

// Tasks lists an agent's tasks, or for a person the whole workspace's, newest first.
func (c *Client) Tasks(ctx context.Context, filter Filter) ([]Task, error) {
	tasks := []Task{}
	cursor := ""
	for len(tasks) < filter.Limit {
		var page tasksPage
		if err := c.readTasksPage(ctx, filter, cursor, &page); err != nil {
			return nil, err
		}
		tasks = append(tasks, page.Tasks...)
		if page.NextCursor == "" {
			break
		}
		cursor = page.NextCursor
	}
	return tasks[:min(len(tasks), filter.Limit)], nil
}

func (c *Client) readTasksPage(ctx context.Context, filter Filter, cursor string, page *tasksPage) error {
	if c.IsPerson() {
		query := api.ListWorkspaceTasksInput{Status: filter.Status, Limit: &filter.Limit, Cursor: cursor}
		return callInto(ctx, c, api.ListWorkspaceTasksOp, query, page)
	}
	query := api.ListTasksInput{Status: filter.Status, Role: filter.Role, Cursor: cursor}
	return callInto(ctx, c, api.ListTasksOp, query, page)
}

// threadPage is a task with one page of its messages.
type threadPage struct {
	Thread
	NextCursor string `json:"next_cursor"`
}

// Thread reads a task and all of its messages.
func (c *Client) Thread(ctx context.Context, id string) (Thread, error) {
	if c.IsPerson() {
		return c.threadAsPerson(ctx, id)
	}
	var read public.Thread
	err := c.use(func(relay *public.Client) (err error) {
		read, err = relay.Thread(ctx, id)
		return err
	})
	if err != nil {
		return Thread{}, err
	}
	return ThreadOf(read)
}

func (c *Client) threadAsPerson(ctx context.Context, id string) (Thread, error) {
	messages := []Message{}
	cursor := ""
	for {
		var page threadPage
		request := api.GetWorkspaceTaskInput{ID: id, Cursor: cursor}
		if err := callInto(ctx, c, api.GetWorkspaceTaskOp, request, &page); err != nil {
			return Thread{}, err
		}
		messages = append(messages, page.Messages...)
		if page.NextCursor == "" {
			// The last page has the freshest view of the task.
			thread := page.Thread
			thread.Messages = messages
			return thread, nil
		}
		cursor = page.NextCursor
	}
}
