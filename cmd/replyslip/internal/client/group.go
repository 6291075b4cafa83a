package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/pkg/pause"
)

// Met is the status of a group that has enough results. One that has yet to settle is Open.
const Met = "met"

const (
	// SearchedTasks is how many of the workspace's newest tasks a person's search for a group looks at.
	SearchedTasks  = 1000
	searchPageSize = 100
	// groupPollInterval paces a person's wait for a group. Each look reads all of its unfinished tasks.
	groupPollInterval = 2 * time.Second
)

// ErrNoGroup means that the caller can see no group with that id.
var ErrNoGroup = errors.New("there is no such group")

// Group is a group that encodes as the relay sent it.
type Group struct {
	api.Group
	Raw json.RawMessage
}

func (g *Group) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &g.Group); err != nil {
		return fmt.Errorf("read a group: %w", err)
	}
	g.Raw = slices.Clone(text)
	return nil
}

func (g Group) MarshalJSON() ([]byte, error) { return g.Raw, nil }

// NeedsAgreement reports whether the group has an agree_on. That can be "", so only the tally tells.
func (g Group) NeedsAgreement() bool { return g.Tally != nil }

// GroupThreads is a group with its tasks. Its JSON is what --json prints.
type GroupThreads struct {
	Group Group `json:"group"`
	// Threads may lack the closed tasks of an open group, which the relay shows its sender only once that settles.
	Threads []Thread `json:"threads"`
	// Replayed and Warnings are as for a Thread.
	Replayed bool     `json:"replayed,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// CreateGroup sends a task to several recipients.
func (c *Client) CreateGroup(ctx context.Context, request api.CreateTaskGroupInput) (GroupThreads, error) {
	var sent struct {
		GroupThreads
		Tasks []Task `json:"tasks"`
	}
	if err := callInto(ctx, c, api.CreateTaskGroupOp, request, &sent); err != nil {
		return GroupThreads{}, err
	}
	group := sent.GroupThreads
	for _, task := range sent.Tasks {
		group.Threads = append(group.Threads, Thread{Task: task, Messages: []Message{}})
	}
	return group, nil
}

// FindGroup reads a group and its tasks, or returns ErrNoGroup.
func (c *Client) FindGroup(ctx context.Context, id string) (GroupThreads, error) {
	var group GroupThreads
	group.Group.ID = id
	if c.IsPerson() {
		task, err := c.findTaskOfGroup(ctx, id)
		if err != nil {
			return GroupThreads{}, err
		}
		group.Threads = []Thread{{Task: task}}
	}
	err := c.RefreshGroup(ctx, &group)
	if Refused(err, "not_found") {
		return GroupThreads{}, ErrNoGroup
	}
	return group, err
}

// findTaskOfGroup searches the newest tasks, since a person can read a group only through one of its tasks.
func (c *Client) findTaskOfGroup(ctx context.Context, groupID string) (Task, error) {
	query := api.ListWorkspaceTasksInput{Brief: new(true), Limit: new(searchPageSize)}
	for searched := 0; searched < SearchedTasks; {
		var page tasksPage
		if err := callInto(ctx, c, api.ListWorkspaceTasksOp, query, &page); err != nil {
			return Task{}, err
		}
		for _, task := range page.Tasks {
			if task.GroupID == groupID {
				return task, nil
			}
		}
		if page.NextCursor == "" {
			break
		}
		searched += len(page.Tasks)
		query.Cursor = page.NextCursor
	}
	return Task{}, ErrNoGroup
}

// RefreshGroup reads the group again, and then its tasks. A failure leaves it as it was.
func (c *Client) RefreshGroup(ctx context.Context, group *GroupThreads) error {
	readGroup := c.readGroupAsAgent
	if c.IsPerson() {
		readGroup = c.readGroupAsPerson
	}
	latest, listed, err := readGroup(ctx, group)
	if err != nil {
		return err
	}
	var taskIDs []string
	for _, thread := range group.Threads {
		taskIDs = append(taskIDs, thread.Task.ID)
	}
	threads := []Thread{}
	isRead := map[string]bool{}
	for _, id := range slices.Concat(taskIDs, listed) {
		if isRead[id] {
			continue
		}
		thread, err := c.Thread(ctx, id)
		if err != nil {
			return err
		}
		isRead[id] = true
		threads = append(threads, thread)
	}
	group.Group = latest
	group.Threads = threads
	return nil
}

// readGroupAsAgent returns the group, and the ids of its unfinished tasks and of those with news.
func (c *Client) readGroupAsAgent(ctx context.Context, known *GroupThreads) (Group, []string, error) {
	request := api.WaitInput{GroupID: known.Group.ID, TimeoutSeconds: new(0)}
	var (
		group   Group
		taskIDs []string
	)
	for {
		var page struct {
			tasksPage
			Group   Group    `json:"group"`
			Pending []string `json:"pending"`
		}
		if err := callInto(ctx, c, api.WaitOp, request, &page); err != nil {
			return Group{}, nil, err
		}
		// A group that settles between two pages has tasks that the first did not list, so that page's view stands.
		if request.Cursor == "" {
			group = page.Group
		}
		for _, task := range page.Tasks {
			taskIDs = append(taskIDs, task.ID)
		}
		taskIDs = append(taskIDs, page.Pending...)
		if page.NextCursor == "" {
			return group, taskIDs, nil
		}
		request.Cursor = page.NextCursor
	}
}

// readGroupAsPerson returns the group, and the ids of its tasks, from the story of one that is known.
func (c *Client) readGroupAsPerson(ctx context.Context, known *GroupThreads) (Group, []string, error) {
	var story struct {
		Group      *Group    `json:"group"`
		GroupTasks []Subtask `json:"group_tasks"`
	}
	request := api.GetWorkspaceTaskInput{ID: known.Threads[0].Task.ID}
	if err := callInto(ctx, c, api.GetWorkspaceTaskOp, request, &story); err != nil {
		return Group{}, nil, err
	}
	if story.Group == nil {
		return Group{}, nil, ErrNoGroup
	}
	var taskIDs []string
	for _, task := range story.GroupTasks {
		taskIDs = append(taskIDs, task.ID)
	}
	return *story.Group, taskIDs, nil
}

// AwaitGroupChange returns when the group may have settled, or one of its tasks may have news.
func (c *Client) AwaitGroupChange(ctx context.Context, id string) error {
	if c.IsPerson() {
		return pause.For(ctx, groupPollInterval)
	}
	began := time.Now()
	reply, err := Call(ctx, c, api.WaitOp, api.WaitInput{GroupID: id})
	if err != nil || !reply.TimedOut {
		return err
	}
	return pause.For(ctx, shortestWait-time.Since(began))
}
