// Package read finds tasks, groups and messages for those who may see them.
package read

import (
	"context"
	"fmt"
	"slices"

	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/unread"
)

// Service is safe for concurrent use.
type Service struct {
	Store     *store.Store
	Directory *directory.Client
	Unread    unread.Service
}

// Task returns a whole task, and marks it read for the call's reader.
func (s Service) Task(ctx context.Context, call unread.Call, id string) (task.Task, error) {
	found, err := s.Store.Shared.LoadReadableTask(ctx, call.Reader, id)
	if err != nil {
		return task.Task{}, err
	}
	return s.Unread.MarkTaskRead(ctx, call, found)
}

// Progress says how far a task has come, to a viewer who may read it.
func (s Service) Progress(ctx context.Context, viewer task.Actor, found *task.Task) (task.Progress, error) {
	if !found.MayHaveRefusal() {
		return found.ProgressFor(viewer, nil), nil
	}
	refusals, err := s.Store.Shared.ListLatestRefusal(ctx, found.ID)
	if err != nil {
		return task.Progress{}, fmt.Errorf("read the latest refusal of task %s: %w", found.ID, err)
	}
	return found.ProgressFor(viewer, rpc.Map(refusals, store.TasksEvent.Event)), nil
}

// Overview is a task with all that a person is shown around it.
type Overview struct {
	Task     task.Task
	Progress task.Progress
	Timeline []task.Event
	// Subtasks holds those of every depth. They and GroupTasks have only their parties, parent, title and status.
	Subtasks []task.Task
	Chain    Chain
	// Group is nil unless the task is in one that the viewer's workspace has sent.
	Group      *task.Group
	GroupTasks []task.Task
	// ViewersTaskID is set on a group's task for any person. It is what task.TaskOf says.
	ViewersTaskID string
}

// Overview returns a task for a person. It marks nothing read.
func (s Service) Overview(ctx context.Context, viewer task.Actor, id string) (Overview, error) {
	found, err := s.Store.Shared.LoadReadableTask(ctx, viewer, id)
	if err != nil {
		return Overview{}, err
	}
	subtasks, err := s.descendants(ctx, viewer, &found)
	if err != nil {
		return Overview{}, err
	}
	chain, err := s.chainOf(ctx, &found)
	if err != nil {
		return Overview{}, err
	}
	events, err := s.Store.ListEvents(ctx, found.ID)
	if err != nil {
		return Overview{}, fmt.Errorf("read the timeline of task %s: %w", found.ID, err)
	}
	stored := rpc.Map(events, store.TasksEvent.Event)
	overview := Overview{
		Task:     found,
		Progress: found.ProgressFor(viewer, stored),
		Timeline: found.Timeline(stored, viewer),
		Subtasks: subtasks,
		Chain:    chain,
	}

	groupID := found.Family.GroupID
	if groupID == "" || found.Sender.WorkspaceID != viewer.WorkspaceID {
		return overview, nil
	}
	group, err := s.Store.GetGroup(ctx, groupID)
	if postgres.NoRows(err) {
		// The task is being deleted, and its group has gone first.
		return overview, nil
	}
	if err != nil {
		return Overview{}, fmt.Errorf("read group %s: %w", groupID, err)
	}
	groupTasks, err := s.Store.ListRelatives(ctx, store.ListRelativesParams{GroupID: &groupID})
	if err != nil {
		return Overview{}, fmt.Errorf("list the tasks of group %s: %w", groupID, err)
	}
	overview.Group = new(group.Group())
	overview.GroupTasks = rpc.Map(groupTasks, store.ListRelativesRow.Task)
	if found.ToAnyone {
		overview.ViewersTaskID = task.TaskOf(viewer, overview.GroupTasks)
	}
	return overview, nil
}

// Subtasks returns the parent's own subtasks to which the viewer is a party. They have only their parties, parent,
// title and status.
func (s Service) Subtasks(ctx context.Context, viewer task.Actor, parent *task.Task) ([]task.Task, error) {
	descendants, err := s.descendants(ctx, viewer, parent)
	if err != nil {
		return nil, err
	}
	isDeeper := func(subtask task.Task) bool { return subtask.Family.ParentID != parent.ID }
	return slices.DeleteFunc(descendants, isDeeper), nil
}

// descendants returns the subtasks of every depth, parents before their children. It leaves out those that the
// viewer may not read, and all that is under them.
func (s Service) descendants(ctx context.Context, viewer task.Actor, top *task.Task) ([]task.Task, error) {
	if top.Family.SubtaskCount == 0 {
		return nil, nil
	}
	tree, err := s.Store.ListRelatives(ctx, store.ListRelativesParams{RootID: new(top.TreeID())})
	if err != nil {
		return nil, fmt.Errorf("list the subtasks of task %s: %w", top.ID, err)
	}
	var descendants []task.Task
	shown := map[string]bool{top.ID: true}
	for _, row := range tree {
		subtask := row.Task()
		mayRead := subtask.CheckReader(viewer) == nil
		if mayRead && shown[subtask.Family.ParentID] {
			descendants = append(descendants, subtask)
			shown[subtask.ID] = true
		}
	}
	return descendants, nil
}
